import { useState } from "preact/hooks";
import type { LoginRequest } from "../../api.gen";
import { attempt, call } from "../../kit";
import { SecretField, useAttempt, Verdict } from "./attempt";
import { t } from "./messages";

export function WebChat() {
  const [accepted, setAccepted] = useState(false);
  const [token, setToken] = useState("");
  const { pending, result, submit } = useAttempt();

  async function turnOn(how: LoginRequest) {
    const { login } = await submit({ provider: "deepseek-web", accept_risk: accepted, ...how });
    if (login) setToken("");
  }

  return (
    <form
      class="login-form"
      onSubmit={(event) => {
        event.preventDefault();
        void turnOn({ key: token });
      }}
    >
      <p class="note warn">{t.risk}</p>
      <label class="login-accept">
        <input type="checkbox" checked={accepted} onChange={(event) => setAccepted(event.currentTarget.checked)} />
        {t.accept}
      </label>
      <fieldset class="login-row" disabled={!accepted || !!pending}>
        <button type="button" class="button" onClick={() => void turnOn({ browser: true })}>
          {t.openBrowser}
        </button>
        <SecretField label={t.token} value={token} required onInput={setToken} />
        <button class="button">{pending?.key ? t.testing : t.turnOn}</button>
      </fieldset>
      {pending?.browser && (
        <p class="note login-waiting" role="status">
          <span class="spinner" />
          {t.waiting}
          <button type="button" class="button" onClick={() => attempt(call("login.cancel", {}))}>
            {t.cancel}
          </button>
        </p>
      )}
      {result && !pending && <Verdict result={result} />}
    </form>
  );
}
