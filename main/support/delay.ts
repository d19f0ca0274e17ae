/**
 * Electron wakes Node's event loop for the global timers only. One from `node:timers/promises`, started in an
 * Electron event, can sleep until something else happens.
 */
export function waitForDelay(ms?: number): Promise<void> {
  return new Promise((resolve) => (ms === undefined ? setImmediate(resolve) : setTimeout(resolve, ms)));
}

/** Returns the value of `promise`, or undefined if it has not settled after `timeoutMs`. */
export async function raceTimeout<Value>(
  promise: Promise<Value>,
  timeoutMs: number,
): Promise<Value | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, timeoutMs, undefined);
  });
  return Promise.race([promise, timeout]).finally(() => clearTimeout(timer));
}

/** Returns a function that schedules one call of `callback` after `delayMs`, unless one is already scheduled. */
export function createThrottle(callback: () => void, delayMs: number): () => void {
  let timer: NodeJS.Timeout | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      callback();
    }, delayMs);
  };
}

/** The items that `mapInBatches` converts in one event loop iteration. */
const BATCH_SIZE = 500;

export async function mapInBatches<Input, Output>(
  inputs: readonly Input[],
  convert: (input: Input) => Output,
): Promise<Output[]> {
  const outputs: Output[] = [];
  for (const input of inputs) if (outputs.push(convert(input)) % BATCH_SIZE === 0) await waitForDelay();
  return outputs;
}
