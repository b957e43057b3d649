import { signal } from "@preact/signals";
import type { ComponentType, VNode } from "preact";
import { Boundary } from "./lazy";

const shown = signal<VNode | undefined>(undefined);

export interface PopupProps {
  onClose: () => void;
}

/** Draws a component that has a Dialog, in place of any other, until it calls `onClose`. */
export function showPopup<P extends PopupProps>(Popup: ComponentType<P>, props: Omit<P, "onClose">) {
  const onClose = () => {
    if (shown.peek() === mine) shown.value = undefined;
  };
  const mine = (shown.value = (
    <Boundary key={Symbol()}>
      <Popup {...(props as P)} onClose={onClose} />
    </Boundary>
  ));
}

export const Popup = () => shown.value;
