import { attempt, call, fork, lazy, showPopup, toast, type Feature, type PopupProps, type Session } from "../../kit";
import { t } from "./messages";

export interface DialogProps extends PopupProps {
  session: Session;
}

function opens(name: "Rename" | "Export" | "Delete") {
  const Dialog = lazy<DialogProps>(async () => (await import("./dialogs"))[name]);
  return (session: Session) => showPopup(Dialog, { session });
}

const converses = ({ conversation }: Session) => !conversation.value.start?.data.manual;
const isArchived = ({ conversation }: Session) => conversation.value.archived ?? false;
const setArchived = ({ id }: Session, archived: boolean) => call("session.archive", { session: id, archived });

export default {
  pages: [
    {
      id: "archive",
      order: 70,
      icon: "box",
      title: () => t.page,
      view: lazy(async () => (await import("./ArchivePage")).ArchivePage),
    },
  ],
  commands: [
    { name: "rename", title: () => t.rename, applies: converses, run: opens("Rename") },
    { name: "fork", title: () => t.fork, applies: converses, run: (session) => attempt(fork({ session: session.id })) },
    { name: "export", title: () => t.export, run: opens("Export") },
    {
      name: "archive",
      title: () => t.archive,
      applies: (session) => !isArchived(session),
      run: (session) => attempt(setArchived(session, true).then(() => toast(t.archived))),
    },
    {
      name: "restore",
      title: () => t.restore,
      applies: isArchived,
      run: (session) => attempt(setArchived(session, false)),
    },
    { name: "delete", title: () => t.remove, run: opens("Delete") },
  ],
} satisfies Feature;
