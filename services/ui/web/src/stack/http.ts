import type { Failure } from "../api.gen";

/** A failed request. `code` is the server's, or "offline" if there was no answer. */
export class ApiError extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same request may work in a moment. */
  get passing(): boolean {
    return ["offline", "absent", "unavailable"].includes(this.code);
  }
}

export interface Options {
  method?: string;
  /** Sent as JSON, unless it is a Blob. */
  body?: unknown;
  signal?: AbortSignal;
}

/** Gives a successful response, or throws an ApiError. */
export async function request(token: string, path: string, { method, body, signal }: Options = {}): Promise<Response> {
  const headers = { Authorization: `Bearer ${token}` };
  // Without no-store, the browser's cache makes equal requests wait for each other.
  const response = await fetch(path, {
    method,
    headers,
    signal,
    body: body instanceof Blob ? body : JSON.stringify(body),
    cache: "no-store",
  }).catch((cause: unknown) => {
    throw new ApiError("offline", String(cause));
  });
  if (response.ok) return response;
  const failure = (await response.json().catch(() => null)) as Failure | null;
  throw new ApiError(failure?.error?.code ?? "internal", failure?.error?.message ?? response.statusText);
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
