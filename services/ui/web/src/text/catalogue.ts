import { computed, effect } from "@preact/signals";
import { stored } from "../ui/stored";

type Language = "en" | "zh";

/** The user's own choice, which overrides the browser's. */
export const chosenLanguage = stored<Language | "">("language", "");

const browsers = navigator.languages.find((tag) => /^(en|zh)\b/i.test(tag))?.startsWith("zh") ? "zh" : "en";

export const language = computed<Language>(() => chosenLanguage.value || browsers);

/** The language as a tag for Intl. */
export const locale = computed(() => (language.value === "zh" ? "zh-CN" : "en"));

effect(() => {
  document.documentElement.lang = locale.value;
});

/**
 * Gives an object whose entries are those of the current language. An entry is a string, a function
 * that makes one, or a table of them. A missing translation is a type error.
 */
export function catalogue<T extends object>(en: T, zh: NoInfer<T>): Readonly<T> {
  return new Proxy(en, { get: (_, key) => (language.value === "zh" ? zh : en)[key as keyof T] });
}
