import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { Backoff } from "./backoff.ts";
import type { ChatCall } from "./process/messages.ts";
import type { ChatError, ChatMessage } from "./process/platform.ts";

/** A message that the outbox keeps equal to `content`. */
export interface OutboxEntry {
  chatId: string;
  /** Unset until it has been posted. */
  messageId?: string;
  content: ChatMessage;
  /** What the platform was last known to show. */
  sentContent?: ChatMessage;
  /** Do not post it. If its post is already under way, it is edited afterwards. */
  isDropped?: boolean;
}

/** Each platform permits about one message a second in one chat. */
const CALL_INTERVAL_MS = 1000;

/** Posts and edits the messages of one chat, one call at a time, within the rate limit and with retries. */
export class Outbox extends EventEmitter<{
  sent: [OutboxEntry];
  idle: [];
  problem: [ChatError | undefined];
}> {
  readonly #executeCall: (call: ChatCall) => Promise<string>;
  readonly #entries = new Set<OutboxEntry>();
  readonly #firstAttempts = new WeakMap<OutboxEntry, { nonce: string; message: ChatMessage }>();
  readonly #backoff = new Backoff();
  #activeCall: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isOnline = false;
  /** An earlier run of the app may have made a call just now. */
  #lastCallEndedAt = performance.now();
  /** No call is made before this time. `isDemanded` is set if the platform asked for that. */
  #pause = { until: 0, isDemanded: false };

  constructor(executeCall: (call: ChatCall) => Promise<string>) {
    super();
    this.#executeCall = executeCall;
  }

  /** Call whenever `entry` is new or has changed. Only its latest content is sent. */
  submitEntry(entry: OutboxEntry): void {
    this.#entries.add(entry);
    this.#scheduleCall();
  }

  setOnline(isOnline: boolean): void {
    this.#isOnline = isOnline;
    if (isOnline && !this.#pause.isDemanded) this.#pause.until = 0;
    this.#scheduleCall();
  }

  /** Resolves once the call that is under way, if any, has ended. */
  async waitForActiveCall(): Promise<void> {
    await this.#activeCall;
  }

  /** Drops the pending posts. Resolves once every edit is sent, or none has succeeded for `stallTimeoutMs`. */
  flushEdits(stallTimeoutMs: number): Promise<void> {
    for (const entry of this.#entries) entry.isDropped = true;
    if (!this.#activeCall && [...this.#entries].every(({ messageId }) => messageId === undefined))
      return Promise.resolve();
    return new Promise((resolve) => {
      const finishFlush = (): void => {
        clearTimeout(stallTimer);
        this.off("sent", restartTimer).off("idle", finishFlush);
        resolve();
      };
      const stallTimer = setTimeout(finishFlush, stallTimeoutMs);
      const restartTimer = (): void => void stallTimer.refresh();
      this.on("sent", restartTimer).on("idle", finishFlush);
    });
  }

  #scheduleCall(): void {
    clearTimeout(this.#timer);
    if (this.#activeCall || !this.#isOnline) return;
    for (const entry of this.#entries) {
      const isObsolete = entry.isDropped && entry.messageId === undefined;
      if (isObsolete || isDeepStrictEqual(entry.content, entry.sentContent)) this.#entries.delete(entry);
    }
    // Edits come first, since a card that is out of date invites a press that cannot count.
    const entries = [...this.#entries];
    const entry = entries.find(({ messageId }) => messageId !== undefined) ?? entries[0];
    if (!entry) {
      this.emit("problem", undefined);
      this.emit("idle");
      return;
    }
    const delayMs = Math.max(this.#lastCallEndedAt + CALL_INTERVAL_MS, this.#pause.until) - performance.now();
    if (delayMs > 0) this.#timer = setTimeout(() => this.#scheduleCall(), delayMs);
    else
      this.#activeCall = this.#sendEntry(entry).finally(() => {
        this.#activeCall = undefined;
        this.#scheduleCall();
      });
  }

  async #sendEntry(entry: OutboxEntry): Promise<void> {
    const { chatId, messageId, content: message } = entry;
    const firstAttempt = this.#firstAttempts.get(entry) ?? {
      nonce: randomBytes(12).toString("hex"),
      message,
    };
    this.#firstAttempts.set(entry, firstAttempt);
    const { nonce } = firstAttempt;
    const call: ChatCall =
      messageId === undefined
        ? { method: "post", chatId, message, nonce }
        : { method: "edit", chatId, message, messageId };
    const result = await this.#executeCall(call).catch((error: ChatError) => error);
    this.#lastCallEndedAt = performance.now();
    // A refused edit is of a message that was deleted or is already up to date.
    if (typeof result === "string" || (result.kind === "rejected" && call.method === "edit")) {
      entry.messageId = typeof result === "string" ? result : messageId;
      // For a repeated `nonce`, Discord returns the message of an attempt whose response was lost, unchanged.
      entry.sentContent = call.method === "post" ? firstAttempt.message : message;
      this.#backoff.reset();
      this.emit("problem", undefined);
      this.emit("sent", entry);
      return;
    }
    // One message that is refused must not hold up the others.
    if (result.kind === "rejected" && this.#entries.delete(entry)) this.#entries.add(entry);
    const { retryAfterMs } = result;
    this.#pause = {
      until: performance.now() + this.#backoff.getNextDelay(retryAfterMs),
      isDemanded: Boolean(retryAfterMs),
    };
    this.emit("problem", result);
  }
}
