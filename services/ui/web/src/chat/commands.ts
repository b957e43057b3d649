import type { Command } from "../app/feature";
import { call } from "../stack/call";
import type { Session } from "../stack/session";
import { t } from "../text/messages";
import { lazy } from "../ui/lazy";
import { showPopup } from "../ui/popup";
import { attempt } from "../ui/toast";

const ModelDialog = lazy(async () => (await import("./ModelDialog")).ModelDialog);
const BudgetDialog = lazy(async () => (await import("./BudgetDialog")).BudgetDialog);

export const chooseModel = (current: string | undefined, onChoose: (name: string) => Promise<unknown>) =>
  showPopup(ModelDialog, { current, onChoose });

export const setModel = (session: Session) => (name: string) =>
  call("session.configure", { session: session.id, model: { name } });

export const chooseBudget = (session: Session) => showPopup(BudgetDialog, { session });

const converses = (session: Session) => !session.conversation.value.start?.data.manual;

export const chatCommands: Command[] = [
  {
    name: "compact",
    title: () => t.compact,
    applies: converses,
    run: (session) => attempt(call("session.compact", { session: session.id })),
  },
  {
    name: "model",
    title: () => t.chooseModel,
    applies: converses,
    run: (session) => chooseModel(session.conversation.peek().model, setModel(session)),
  },
  { name: "budget", title: () => t.setBudget, applies: converses, run: chooseBudget },
];
