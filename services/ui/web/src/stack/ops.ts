import { routes, type OpsByName } from "../api.gen";

export type Op = keyof OpsByName;
export type Request<O extends Op> = OpsByName[O]["request"];
export type Reply<O extends Op> = OpsByName[O]["reply"];

/** Spreads a request's fields over the operation's path, and its query or body. */
export function encode<O extends Op>(op: O, request: Request<O>): { method: string; path: string; body?: object } {
  const [method, pattern]: readonly [string, string] = routes[op];
  const fields = new Map(Object.entries<unknown>(request).filter(([, value]) => value !== undefined));
  const text = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
  const path = pattern.replace(/:(\w+)/g, (_, name: string) => {
    const value = text(fields.get(name));
    fields.delete(name);
    return encodeURIComponent(value);
  });
  if (method !== "GET") return { method, path, body: Object.fromEntries(fields) };
  const query = new URLSearchParams([...fields].map(([name, value]) => [name, text(value)]));
  return { method, path: query.size ? `${path}?${query.toString()}` : path };
}
