import { waitForDelay } from "../support/delay.ts";

const TIME_SLICE_MS = 4;

let sliceStart = 0;

/** Jobs share one thread and use synchronous I/O, so each loop over files or chunks awaits this to let the others run. */
export function yieldIfDue(): Promise<void> | undefined {
  if (performance.now() - sliceStart < TIME_SLICE_MS) return undefined;
  return waitForDelay().then(() => void (sliceStart = performance.now()));
}
