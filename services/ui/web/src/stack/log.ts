import type { EventsByType } from "../event.gen";

/** An event of one of the given types. Its body is missing once it has been erased. */
export type EventOf<T extends keyof EventsByType> = {
  [Type in T]: { seq: number; id: string; time: string; type: Type; session?: string } & EventsByType[Type];
}[T];

/** Any event. Testing `type` narrows `data` and `body`. */
export type LogEvent = EventOf<keyof EventsByType>;
