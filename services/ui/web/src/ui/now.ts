import { useEffect, useState } from "preact/hooks";

/** The time, with the component drawn again every so often. */
export function useNow(everyMS = 1000): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), everyMS);
    return () => clearInterval(timer);
  }, [everyMS]);
  return Date.now();
}
