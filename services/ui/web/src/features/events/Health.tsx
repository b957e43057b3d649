import { Icon, online, usePolled } from "../../kit";
import { t } from "./messages";

/** A service that dies writes no event. */
export function Health() {
  const { reply, error } = usePolled("service.list", {});
  const services = error || !online.value ? undefined : (reply?.services ?? []);
  return (
    <ul class="events-health" aria-label={t.services}>
      {services?.map(({ name, pid, addr = "" }) => (
        <li class={pid ? "" : "bad"} title={pid ? `pid ${pid} ${addr}` : undefined}>
          <Icon name={pid ? "check" : "alert"} />
          {name} {!pid && t.stopped}
        </li>
      )) ?? <li class="bad">{t.silent}</li>}
    </ul>
  );
}
