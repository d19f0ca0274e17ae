const MIN_DELAY_MS = 1000;
const MAX_DELAY_MS = 60_000;
/** After this long without a failure, the delay starts again at its minimum. */
const RESET_AFTER_MS = 2 * MAX_DELAY_MS;

/** An exponential delay between retries. */
export class Backoff {
  #delayMs = 0;
  #lastFailureAt = 0;

  /** Records a failure, and returns the time to wait. `minDelayMs` is the server's own demand. */
  getNextDelay(minDelayMs = 0): number {
    if (Date.now() - this.#lastFailureAt > RESET_AFTER_MS) this.reset();
    this.#lastFailureAt = Date.now();
    this.#delayMs = Math.min(MAX_DELAY_MS, Math.max(MIN_DELAY_MS, 2 * this.#delayMs));
    return Math.max(this.#delayMs, minDelayMs);
  }

  reset(): void {
    this.#delayMs = 0;
  }
}
