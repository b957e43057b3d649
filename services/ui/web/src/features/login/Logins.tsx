import { attempt, call, Problem, Section, useQuery, type LogEvent } from "../../kit";
import { whereKept } from "./attempt";
import { KeyForm } from "./KeyForm";
import { t } from "./messages";
import { WebChat } from "./WebChat";

const changed = ({ type }: LogEvent) => type === "login.changed";

export function Logins() {
  const { reply: list, error } = useQuery("login.list", {}, changed);
  const { reply: model } = useQuery("model.describe", {}, changed);
  return (
    <div class="sheet login">
      <Section title={t.signedIn}>
        <Problem text={error?.message} />
        {list?.logins?.length === 0 && <p class="muted">{t.none}</p>}
        <ul>
          {list?.logins?.map((login) => (
            <li key={login.provider}>
              <div>
                <strong>{login.provider}</strong> {login.url} · {login.model}
                <p class="muted">{whereKept(login)}</p>
              </div>
              <button
                class="button"
                aria-label={t.signOutOf(login.provider)}
                onClick={() => attempt(call("login.remove", { provider: login.provider }))}
              >
                {t.signOut}
              </button>
            </li>
          ))}
        </ul>
        {model && !model.problem && <p class="muted">{t.defaultModel(model.model)}</p>}
      </Section>
      <Section title={t.keys}>
        <KeyForm providers={list?.providers ?? undefined} />
      </Section>
      <Section title={t.webChat}>
        <WebChat />
      </Section>
    </div>
  );
}
