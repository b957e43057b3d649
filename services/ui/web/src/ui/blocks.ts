import { Marked, type Token, type TokenizerExtension } from "marked";

/** CommonMark does not close `**注意：**这里`, for want of a space that Chinese never has. */
const chineseBold: TokenizerExtension = {
  name: "chineseBold",
  level: "inline",
  tokenizer(source) {
    const [raw, text] = /^\*\*(?=\S)([^*\n`]*[\u2018-\u201d\u3000-\u303f\uff00-\uffef])\*\*/.exec(source) ?? [];
    return raw && text ? { type: "strong", raw, text, tokens: this.lexer.inlineTokens(text) } : undefined;
  },
};

const marked = new Marked({ breaks: true, extensions: [chineseBold] });

/** Reads Markdown. Of the blocks read earlier from a start of the text, all but the last are settled and are kept. */
export function readBlocks(text: string, earlier: Token[] = []): Token[] {
  const settled = earlier.slice(0, Math.max(0, earlier.slice(0, -2).findLastIndex(({ type }) => type === "space") + 1));
  const source = settled.map((token) => token.raw).join("");
  return text.startsWith(source) ? settled.concat(marked.lexer(text.slice(source.length))) : marked.lexer(text);
}
