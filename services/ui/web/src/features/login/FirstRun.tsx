import type { LoginResult } from "../../api.gen";
import { pageLink, toast } from "../../kit";
import { whereKept } from "./attempt";
import { KeyForm } from "./KeyForm";
import { t } from "./messages";

/** This form goes away once there is a model, so what came of it is told apart from it. */
function tell({ outcome, login }: LoginResult) {
  if (login) toast(`${t.outcomes[outcome]} ${whereKept(login)}`, outcome !== "ok");
}

export function FirstRun({ problem }: { problem: string }) {
  return (
    <section class="login-first" aria-label={t.firstRun}>
      <header>
        <h3>{t.firstRun}</h3>
        <a href={pageLink("login")}>{t.otherWays}</a>
      </header>
      <KeyForm onKept={tell} />
      <details class="muted">
        <summary>{t.why}</summary>
        {problem}
      </details>
    </section>
  );
}
