import { useState } from "preact/hooks";
import type { Login, LoginRequest, LoginResult } from "../../api.gen";
import { call } from "../../kit";
import { t } from "./messages";
import "./login.css";

/** Says where a sign-in's secret is. */
export function whereKept({ keychain, file, variable }: Login) {
  const place = keychain ? t.inKeychain : file ? t.inFile(file) : t.noSecret;
  return variable ? `${place} ${t.overridden(variable)}` : place;
}

/** One form's attempts to sign in: the one under way, and what came of the last. */
export function useAttempt() {
  const [pending, setPending] = useState<LoginRequest>();
  const [result, setResult] = useState<LoginResult>();
  async function submit(request: LoginRequest) {
    setPending(request);
    const next = await call("login.add", request).catch((error: unknown): LoginResult => ({
      outcome: "failed",
      message: (error as Error).message,
    }));
    setPending(undefined);
    setResult(next);
    return next;
  }
  return { pending, result, submit };
}

export function Verdict({ result: { outcome, message, login } }: { result: LoginResult }) {
  const asks = outcome === "needs_key" || outcome === "needs_model";
  const tone = outcome === "ok" || asks ? "" : login || outcome === "cancelled" ? "warn" : "bad";
  return (
    <div class={`note ${tone}`} role={tone ? "alert" : "status"}>
      <strong>{t.outcomes[outcome]}</strong>
      {login && <p>{whereKept(login)}</p>}
      {tone === "bad" && <p>{message}</p>}
    </div>
  );
}

interface SecretProps {
  label: string;
  value: string;
  onInput: (value: string) => void;
  placeholder?: string;
  shown?: boolean;
  required?: boolean;
  readOnly?: boolean;
}

export function SecretField({ label, onInput, shown, ...rest }: SecretProps) {
  return (
    <label class="login-field">
      {label}
      <input
        class="input"
        {...(shown ? { type: "text" } : { type: "password" })}
        autocomplete="off"
        spellcheck={false}
        onInput={(event) => onInput(event.currentTarget.value)}
        {...rest}
      />
    </label>
  );
}
