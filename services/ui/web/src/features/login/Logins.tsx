import { attempt, call, useQuery, type LogEvent } from "../../kit";
import { whereKept } from "./attempt";
import { KeyForm } from "./KeyForm";
import { t } from "./messages";
import { WebChat } from "./WebChat";

const changed = ({ type }: LogEvent) => type === "login.changed";

export function Logins() {
  const { reply: list, error } = useQuery("login.list", {}, changed);
  const { reply: model } = useQuery("model.describe", {}, changed);
  return (
    <div class="login">
      <section aria-label={t.signedIn}>
        <h2>{t.signedIn}</h2>
        {error && (
          <p class="note bad" role="alert">
            {error.message}
          </p>
        )}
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
      </section>
      <section aria-label={t.keys}>
        <h2>{t.keys}</h2>
        <KeyForm providers={list?.providers ?? undefined} />
      </section>
      <section aria-label={t.webChat}>
        <h2>{t.webChat}</h2>
        <WebChat />
      </section>
    </div>
  );
}
