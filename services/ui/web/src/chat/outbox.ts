import { signal } from "@preact/signals";
import { storageKey, store } from "../ui/stored";
import { commandOf, type Outgoing } from "./deliver";

const join = (texts: string[]) => texts.filter(Boolean).join("\n\n");

/** A composer's text. It stays in the browser's storage until the server has it in the log. */
export class Outbox {
  readonly text = signal("");
  /** Too large for the browser's storage, so they last as long as the tab. */
  readonly images = signal<string[]>([]);
  private sending: Outgoing[] = [];
  private last: Promise<unknown> = Promise.resolve();
  /** It may have been stored although no answer came, so its text is sent again under its id. */
  private failed?: Pick<Outgoing, "id" | "text">;

  constructor(private readonly name: string) {
    const [text, id] = [name, `${name}.id`].map((key) => localStorage.getItem(storageKey(key)));
    this.text.value = text ?? "";
    if (text && id) this.failed = { id, text };
  }

  write(text: string) {
    this.text.value = text;
    const kept = join([...this.sending.map((message) => message.text), text]);
    store(this.name, kept);
    store(`${this.name}.id`, [...this.sending, this.failed].find((message) => message?.text === kept)?.id ?? "");
  }

  /** Puts text back, before whatever has been typed since. */
  restore(text: string, images: string[] = []) {
    this.images.value = [...images, ...this.images.peek()];
    this.write(join([text, this.text.peek()]));
  }

  /** Empties the composer at once, keeps messages in order, and gives back the text of one that fails. */
  send(steer: boolean, deliver: (message: Outgoing) => Promise<void>): Promise<void> {
    const text = this.text.peek();
    const images = commandOf(text) ? [] : this.images.peek();
    if (images.length) this.images.value = [];
    const message = { id: this.failed?.text === text ? this.failed.id : crypto.randomUUID(), text, images, steer };
    this.failed = undefined;
    this.sending.push(message);
    this.write("");
    const delivery = this.last.then(() => deliver(message)).finally(() => this.sending.shift());
    this.last = delivery.then(
      () => this.restore(""),
      () => this.restore((this.failed = message).text, images),
    );
    return delivery;
  }
}

const outboxes = new Map<string, Outbox>();

/** An outbox outlives its composer, since the user may leave the page while a message is on its way. */
export function outboxOf(name: string): Outbox {
  const outbox = outboxes.get(name) ?? new Outbox(`draft.${name}`);
  outboxes.set(name, outbox);
  return outbox;
}
