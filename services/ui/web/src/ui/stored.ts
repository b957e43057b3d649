import { effect, signal, type Signal } from "@preact/signals";

export const storageKey = (name: string) => `muyu.${name}`;

/** Keeps a text in the browser. An empty one is removed. */
export function store(name: string, text: string) {
  try {
    if (text) localStorage.setItem(storageKey(name), text);
    else localStorage.removeItem(storageKey(name));
  } catch {
    // Past the browser's quota, the value lasts as long as the tab.
  }
}

/** A signal whose value survives a reload and is the same in all tabs. Make it once, in a module. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const read = () => (JSON.parse(localStorage.getItem(storageKey(name)) ?? "null") as T | null) ?? initial;
  let known = read();
  const value = signal(known);
  effect(() => {
    if (value.value !== known) store(name, JSON.stringify((known = value.value)));
  });
  addEventListener("storage", ({ key }) => {
    if (key === storageKey(name)) value.value = known = read();
  });
  return value;
}
