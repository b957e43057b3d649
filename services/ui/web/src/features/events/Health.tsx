import { useEffect, useState } from "preact/hooks";
import type { ServiceState } from "../../api.gen";
import { call, Icon } from "../../kit";
import { t } from "./messages";

/** A service that dies writes no event, so this one thing is asked for again and again. */
const everyMS = 3000;

export function Health() {
  const [services, setServices] = useState<ServiceState[] | null>([]);
  useEffect(() => {
    const ask = () =>
      call("service.list", {}).then(
        (list) => setServices(list.services),
        () => setServices(null),
      );
    void ask();
    const timer = setInterval(() => {
      if (!document.hidden) void ask();
    }, everyMS);
    return () => clearInterval(timer);
  }, []);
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
