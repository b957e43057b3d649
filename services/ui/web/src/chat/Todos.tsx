import type { Todo } from "../event.gen";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";

const icons = { pending: "circle", doing: "right", done: "check" } as const;

export function Todos({ todos }: { todos: Todo[] }) {
  const next = todos.find((todo) => todo.status === "doing") ?? todos.find((todo) => todo.status === "pending");
  if (!next) return null;
  return (
    <details class="todos">
      <summary>
        <Icon name="chevron" />
        <span class="muted">{t.todos(todos.filter((todo) => todo.status === "done").length, todos.length)}</span>
        <span>{next.text}</span>
      </summary>
      <ul>
        {todos.map(({ text, status }) => (
          <li data-status={status}>
            <Icon name={icons[status]} />
            {text}
            <span class="unseen">{t.todoStates[status]}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
