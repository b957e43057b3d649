import { useState } from "preact/hooks";
import { t } from "../text/messages";
import { IconButton } from "./Icon";
import { attempt } from "./toast";

export function CopyButton({ text }: { text: string }) {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  return (
    <IconButton icon={copied ? "check" : "copy"} label={copied ? t.copied : t.copy} onClick={() => attempt(copy())} />
  );
}
