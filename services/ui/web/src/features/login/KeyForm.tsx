import { useState } from "preact/hooks";
import type { LoginRequest, LoginResult } from "../../api.gen";
import { SecretField, useAttempt, Verdict } from "./attempt";
import { t } from "./messages";

/** No key has a scheme or a port, so no key is ever looked up as a host. */
const isAddress = (text: string) => /^\s*(https?:\/\/|localhost\b|[\w.[\]:-]+:\d{1,5}(\/|\s*$))/i.test(text);

/** What a server turned out to need besides its address. */
interface More {
  key?: string;
  model?: string;
  models?: string[];
}

interface Props {
  /** To choose from. Without them, a key is DeepSeek's. */
  providers?: string[];
  onKept?: (result: LoginResult) => void;
}

/** Asks for one thing, and for more only if the server needs it. */
export function KeyForm({ providers, onKept }: Props) {
  const [provider, setProvider] = useState("deepseek");
  const [text, setText] = useState("");
  const [more, setMore] = useState<More>({});
  const { pending, result, submit } = useAttempt();
  const either = provider === "deepseek";
  const address = either && isAddress(text);

  function edit(next: string) {
    setText(next);
    setMore({});
  }

  async function connect() {
    const request: LoginRequest = address ? { url: text, key: more.key } : { provider, key: text };
    const next = await submit({ ...request, model: more.model });
    if (next.outcome === "needs_key" && address) setMore({ ...more, key: "" });
    if (next.models) setMore({ ...more, models: next.models, model: next.models[0] });
    if (!next.login) return;
    edit("");
    onKept?.(next);
  }

  return (
    <form
      class="login-form"
      onSubmit={(event) => {
        event.preventDefault();
        void connect();
      }}
    >
      <div class="login-row">
        {providers && (
          <Choice
            label={t.provider}
            options={providers}
            value={provider}
            disabled={!!pending}
            onChange={(next) => {
              setProvider(next);
              edit(""); // a key goes only to the provider that it was typed for
            }}
          />
        )}
        <SecretField
          label={either ? t.keyOrAddress : t.keyOf(provider)}
          placeholder={either ? t.example : undefined}
          value={text}
          shown={address}
          required={either}
          readOnly={!!pending}
          onInput={edit}
        />
        {more.key !== undefined && (
          <SecretField label={t.serverKey} value={more.key} required onInput={(key) => setMore({ ...more, key })} />
        )}
        {more.models && (
          <Choice
            label={t.model}
            options={more.models}
            value={more.model}
            onChange={(model) => setMore({ ...more, model })}
          />
        )}
        <button class="button primary" disabled={!!pending}>
          {pending ? t.testing : t.connect}
        </button>
      </div>
      {result && !pending && <Verdict result={result} />}
    </form>
  );
}

interface ChoiceProps {
  label: string;
  options: string[];
  value?: string;
  disabled?: boolean;
  onChange: (value: string) => void;
}

function Choice({ label, options, onChange, ...rest }: ChoiceProps) {
  return (
    <label class="login-field login-choice">
      {label}
      <select class="input" {...rest} onChange={(event) => onChange(event.currentTarget.value)}>
        {options.map((option) => (
          <option value={option}>{option}</option>
        ))}
      </select>
    </label>
  );
}
