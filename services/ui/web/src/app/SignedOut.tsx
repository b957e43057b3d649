import { t } from "../text/messages";
import { Code } from "../ui/Code";
import { Preferences } from "./Preferences";
import { linkSpent } from "./signin";

export function SignedOut() {
  return (
    <main class="signed-out">
      <img src="/icon.svg" alt="" width={48} height={48} />
      <h1>{t.signedOut}</h1>
      {linkSpent.value && <p role="alert">{t.linkSpent}</p>}
      <p class="muted">{t.signInHow}</p>
      <Code text="muyu open" />
      <Preferences />
    </main>
  );
}
