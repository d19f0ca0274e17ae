import { useEffect, useState } from "react";
import { formatAge } from "../app/text/durations.ts";

const HOUR_MS = 3_600_000;

export { formatAge };

/** Returns the current time, updated every `intervalMs` while the window is visible. */
export function useNow(intervalMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    let timer: number | undefined;
    const updateNow = (): void => setNow(Date.now());
    const restartTimer = (): void => {
      clearInterval(timer);
      if (!document.hidden) timer = window.setInterval(updateNow, intervalMs);
    };
    const abortController = new AbortController();
    for (const listener of [updateNow, restartTimer])
      document.addEventListener("visibilitychange", listener, abortController);
    restartTimer();
    return () => {
      clearInterval(timer);
      abortController.abort();
    };
  }, [intervalMs]);
  return now;
}

export function formatCountdown(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  return ms >= HOUR_MS
    ? formatAge(ms)
    : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

let dateFormat: Intl.DateTimeFormat | undefined;

export function formatTimestamp(time: number): string {
  dateFormat ??= new Intl.DateTimeFormat(undefined, {
    dateStyle: "medium",
    timeStyle: "short",
  });
  return dateFormat.format(time);
}
