/** Whether the key belongs to an input method. Safari ends the composition first, and marks the key with 229. */
export function composing(event: KeyboardEvent): boolean {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- nothing else tells that key apart
  return event.isComposing || event.keyCode === 229;
}

/** Enter as the key that sends. */
export const submits = (event: KeyboardEvent) => event.key === "Enter" && !event.shiftKey && !composing(event);

export const escapes = (event: KeyboardEvent) => event.key === "Escape" && !composing(event);

export const [steerKeys, searchKeys] = navigator.userAgent.includes("Mac") ? ["⌘↩", "⌘K"] : ["Ctrl+Enter", "Ctrl+K"];
