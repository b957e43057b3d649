import { catalogue, Markdown, sessionLink, type CardProps } from "../../kit";
import "./task.css";

const t = catalogue(
  { open: "Open the subagent", calls: (n: number) => `Calls so far: ${n}` },
  { open: "查看子代理", calls: (n) => `已调用 ${n} 次` },
);

export function TaskCard({ call: { subagent, result }, session }: CardProps) {
  const working = session.subagents.value.find(({ id }) => id === subagent)?.conversation.value;
  return (
    <div class="task">
      {result && <Markdown text={result.output} />}
      <p class="muted">
        {subagent && <a href={sessionLink(subagent)}>{t.open}</a>}
        {working && t.calls(working.calls)}
      </p>
    </div>
  );
}
