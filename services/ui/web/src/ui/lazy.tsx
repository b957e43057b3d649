import { signal } from "@preact/signals";
import type { ComponentChildren, ComponentType, FunctionComponent } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { t } from "../text/messages";

function Broken() {
  return (
    <p class="empty" role="alert">
      {t.broken}
      <button class="button" onClick={() => location.reload()}>
        {t.reload}
      </button>
    </p>
  );
}

/** Keeps a fault in its children from taking the page with it. */
export function Boundary({ children, fallback }: { children: ComponentChildren; fallback?: ComponentChildren }) {
  const [error] = useErrorBoundary((cause) => console.error(cause)) as [unknown, unknown];
  return error ? (fallback ?? <Broken />) : children;
}

/** A component whose code and styles are fetched when it is first drawn: `lazy(async () => (await import("./X")).X)`. */
export function lazy<P extends object>(load: () => Promise<ComponentType<P>>): FunctionComponent<P> {
  const loaded = signal<ComponentType<P> | undefined>(undefined);
  let loading: Promise<unknown> | undefined;
  return (props) => {
    loading ??= load().then(
      (component) => (loaded.value = component),
      () => (loaded.value = Broken),
    );
    const Component = loaded.value;
    return Component && <Component {...props} />;
  };
}
