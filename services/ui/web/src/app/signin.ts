import { signal } from "@preact/signals";
import { token } from "../stack/call";
import { request } from "../stack/http";

/** Whether the link that opened this tab did not work. */
export const linkSpent = signal(false);

/** Trades the code of a sign-in link for a token, and takes it out of the address and the history. */
export async function redeemLink() {
  const code = /^#code=(.*)/.exec(location.hash)?.[1];
  if (code === undefined) return;
  history.replaceState(null, "", "#/");
  try {
    const response = await request("", "/api/signin", { method: "POST", body: { code } });
    token.value = ((await response.json()) as { token: string }).token;
    linkSpent.value = false;
  } catch {
    linkSpent.value = true;
  }
}
