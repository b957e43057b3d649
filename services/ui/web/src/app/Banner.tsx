import { connection, fault } from "../stack/stream";
import { t } from "../text/messages";
import { Icon } from "../ui/Icon";

/** Says why nothing that the user does would be stored. */
export function Banner() {
  if (connection.value === "away") {
    return (
      <p class="banner" role="alert">
        <span class="spinner" />
        {t.away}
      </p>
    );
  }
  if (!fault.value) return null;
  return (
    <p class="banner" role="alert" data-fault>
      <Icon name="alert" />
      <span>
        <strong>{fault.value.code === "damaged" ? t.logDamaged : t.logStuck}</strong> {fault.value.message}
      </span>
    </p>
  );
}
