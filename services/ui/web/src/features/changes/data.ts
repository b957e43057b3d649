import type { Call } from "../../kit";

/** The `data` of write and edit, as services/runner/files gives it. */
interface Written {
  path: string;
  created?: boolean;
  added: number;
  removed: number;
  patch?: string;
  cut?: boolean;
}

/** Undefined until the call has succeeded. */
export const writtenBy = (call: Call) => (call.result?.data ?? undefined) as Written | undefined;

export const counts = ({ added, removed }: { added: number; removed: number }) =>
  [added > 0 && `+${added}`, removed > 0 && `−${removed}`].filter(Boolean).join(" ");
