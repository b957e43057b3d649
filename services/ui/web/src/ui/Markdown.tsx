// Markdown's tokens become elements directly. No HTML is ever parsed, so there is none to sanitise.

import { Marked, type MarkedToken, type Token, type TokenizerExtension, type Tokens } from "marked";
import { h, type ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { t } from "../text/messages";
import { Code } from "./Code";
import { ExternalLink } from "./ExternalLink";
import { Boundary } from "./lazy";
import "./markdown.css";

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

const entity = (name: string) => new DOMParser().parseFromString(`<pre>${name}`, "text/html").body.textContent;

function draw(tokens: Token[] = []): ComponentChildren {
  return (tokens as MarkedToken[]).map(drawOne);
}

function drawOne(token: MarkedToken): ComponentChildren {
  switch (token.type) {
    case "space":
    case "def":
      return null;
    case "text":
      return token.tokens ? draw(token.tokens) : token.text.replace(/&#?\w+;/g, entity);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{draw(token.tokens)}</p>;
    case "heading":
      return h(`h${Math.min(token.depth + 1, 6)}`, null, draw(token.tokens));
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return h(token.type, null, draw(token.tokens));
    case "br":
    case "hr":
      return h(token.type, null);
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <Code text={token.text} language={token.lang?.split(/\s/)[0]?.toLowerCase()} />;
    case "list":
      return token.ordered ? <ol start={Number(token.start)}>{draw(token.items)}</ol> : <ul>{draw(token.items)}</ul>;
    case "list_item":
      return <li>{draw(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "link":
      return <ExternalLink href={token.href}>{draw(token.tokens)}</ExternalLink>;
    case "image":
      return <ExternalLink href={token.href}>{`[${token.text ? `${t.image}: ${token.text}` : t.image}]`}</ExternalLink>;
    case "table":
      return <Table table={token} />;
    case "html":
      if (/^<br ?\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <p class="verbatim">{token.raw.trimEnd()}</p> : token.raw;
  }
}

function Table({ table }: { table: Tokens.Table }) {
  const row = (cells: Tokens.TableCell[]) => (
    <tr>{cells.map((cell) => h(cell.header ? "th" : "td", { "data-align": cell.align }, draw(cell.tokens)))}</tr>
  );
  return (
    <div class="table" tabIndex={0}>
      <table>
        <thead>{row(table.header)}</thead>
        <tbody>{table.rows.map(row)}</tbody>
      </table>
    </div>
  );
}

function Block({ token }: { token: Token }) {
  return useMemo(() => draw([token]), [token, t.image]);
}

/** While text only grows, all but its last blocks are settled and need not be read again. */
function Blocks({ text }: { text: string }) {
  const last = useRef<Token[]>([]);
  const tokens = useMemo(() => {
    const settled = last.current.slice(0, -3);
    const source = settled.map((token) => token.raw).join("");
    return text.startsWith(source) ? settled.concat(marked.lexer(text.slice(source.length))) : marked.lexer(text);
  }, [text]);
  last.current = tokens;
  return tokens.map((token, i) => <Block key={i} token={token} />);
}

export function Markdown({ text }: { text: string }) {
  return (
    <div class="markdown">
      <Boundary fallback={<p class="verbatim">{text}</p>}>
        <Blocks text={text} />
      </Boundary>
    </div>
  );
}
