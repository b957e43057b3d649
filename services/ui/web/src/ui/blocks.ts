import { Marked, Tokenizer, type Token, type TokenizerExtension } from "marked";

/** CommonMark does not close `**注意：**这里`, or bold code, for want of a space that Chinese never has. */
const chineseBold: TokenizerExtension = {
  name: "chineseBold",
  level: "inline",
  tokenizer(source) {
    const bold = /^\*\*(?=\S)((?:[^*\n`]|`[^\n`]+`)+)(?<=[`\u2018-\u201d\u3000-\u303f\uff00-\uffef])\*\*/;
    const [raw, text] = bold.exec(source) ?? [];
    return raw && text ? { type: "strong", raw, text, tokens: this.lexer.inlineTokens(text) } : undefined;
  },
};

/** After a drive's letter a backslash escapes nothing, or `C:\me\.git` would read `C:\me.git`. */
const windowsPath: TokenizerExtension = {
  name: "windowsPath",
  level: "inline",
  tokenizer(source, before) {
    if (!/\b[a-z]:$/i.test(before.at(-1)?.raw.slice(-3) ?? "")) return undefined;
    const [raw] = /^(?:\\[\p{L}\p{N}._@$-]+)+/u.exec(source) ?? [];
    return raw ? { type: "text", raw, text: raw } : undefined;
  },
};

const marked = new Marked({
  breaks: true,
  extensions: [chineseBold, windowsPath],
  tokenizer: {
    // One tilde is a range, as in `3~5 天`. False leaves the matter to Marked.
    del: (source) => (source.startsWith("~~") ? false : undefined),
    // A bare address ends at Chinese punctuation, since no space follows it.
    url(source) {
      const read = (text: string) => Tokenizer.prototype.url.call(this, text);
      const link = read(source);
      return link && read(link.raw.replace(/[\u2018-\u201d\u3000-\u303f\uff00-\uffef].*/, ""));
    },
  },
});

/** Reads Markdown. Of the blocks read earlier from a start of the text, all but the last are settled and are kept. */
export function readBlocks(text: string, earlier: Token[] = []): Token[] {
  const settled = earlier.slice(0, Math.max(0, earlier.slice(0, -2).findLastIndex(({ type }) => type === "space") + 1));
  const source = settled.map((token) => token.raw).join("");
  return text.startsWith(source) ? settled.concat(marked.lexer(text.slice(source.length))) : marked.lexer(text);
}
