// Markdown's tokens become elements directly. No HTML is ever parsed, so there is none to sanitise.

import type { MarkedToken, Token, Tokens } from "marked";
import { h, type ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import { t } from "../text/messages";
import { readBlocks } from "./blocks";
import { Code } from "./Code";
import { ExternalLink } from "./ExternalLink";
import { Boundary } from "./lazy";
import "./markdown.css";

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

interface Props {
  text: string;
  /** Whether the text is still growing. */
  writing?: boolean;
}

function Block({ token }: { token: Token }) {
  return useMemo(() => draw([token]), [token, t.image]);
}

function Blocks({ text, writing }: Props) {
  const last = useRef<Token[]>([]);
  // The finished text is read afresh, since a link may be defined after its use.
  const tokens = useMemo(() => readBlocks(text, writing ? last.current : []), [text, writing]);
  last.current = tokens;
  return tokens.map((token, i) => <Block key={i} token={token} />);
}

export function Markdown({ text, writing }: Props) {
  return (
    <div class="markdown">
      <Boundary fallback={<p class="verbatim">{text}</p>}>
        <Blocks text={text} writing={writing} />
      </Boundary>
    </div>
  );
}
