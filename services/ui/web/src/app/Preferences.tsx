import { effect } from "@preact/signals";
import { chosenLanguage, language } from "../text/catalogue";
import { t } from "../text/messages";
import { IconButton } from "../ui/Icon";
import { stored } from "../ui/stored";
import { attempt } from "../ui/toast";
import { notifying, toggleNotifying } from "./notify";

const themes = {
  system: { icon: "screen", next: "light" },
  light: { icon: "sun", next: "dark" },
  dark: { icon: "moon", next: "system" },
} as const;

const theme = stored<keyof typeof themes>("theme", "system");

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});

export function Preferences() {
  const { icon, next } = themes[theme.value];
  const other = language.value === "zh" ? "en" : "zh";
  return (
    <div class="preferences">
      <button class="button quiet" lang={other} onClick={() => (chosenLanguage.value = other)}>
        {t.otherLanguage}
      </button>
      <IconButton
        icon="bell"
        label={t.notify}
        aria-pressed={notifying.value}
        onClick={() => attempt(toggleNotifying())}
      />
      <IconButton icon={icon} label={t.themes[theme.value]} onClick={() => (theme.value = next)} />
    </div>
  );
}
