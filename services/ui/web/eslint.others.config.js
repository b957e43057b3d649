// For the scripts outside this folder. Run ESLint from the repository's root with --config.
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import ts from "typescript-eslint";

export default defineConfig(js.configs.recommended, ts.configs.strict, {
  languageOptions: { globals: { console: "readonly", fetch: "readonly" } },
});
