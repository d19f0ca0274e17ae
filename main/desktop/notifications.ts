import { Notification, powerMonitor } from "electron";
import {
  type DisplayText,
  joinDisplayText,
  toDisplayText,
  formatDisplayText,
} from "../../app/display/display-text.ts";
import { escapeEntities } from "../../app/display/preview.ts";
import { getAssetPath } from "../assets.ts";
import type { AgentSessions } from "../core/agent-sessions.ts";
import type { Core } from "../core/core.ts";
import type { PendingRequest, ReadonlyQueue } from "../core/queue.ts";
import { formatPendingCount, formatRiskPrefix, formatSessionName } from "../../app/view/status-labels.ts";

/** Lets the window paint first, and parallel calls arrive. */
const DEBOUNCE_MS = 250;
/** Maximum interval between two requests of one burst. */
const BURST_MS = 3000;
const REMINDER_MS = Number(process.env.PLAINSIGHT_REMINDER_MS) || 5 * 60 * 1000;
/** A notification that emits neither `show` nor `failed` within this time counts as failed. */
const SHOW_TIMEOUT_MS = 3000;
const MAX_ORIGINS = 3;

/** Returns undefined if notifications are unsupported: without libnotify, `show()` does nothing and emits no event. */
export function createNotification(
  title: DisplayText,
  body: DisplayText,
  { silent = false, buttonLabel }: { silent?: boolean; buttonLabel?: DisplayText } = {},
): Notification | undefined {
  if (!Notification.isSupported()) return undefined;
  return new Notification({
    title,
    // Linux daemons read the body as markup, where `cat <a >b` would show as `cat b`.
    body: process.platform === "linux" ? escapeEntities(body) : body,
    icon: process.platform === "darwin" ? undefined : getAssetPath("icons/window.png"),
    silent,
    actions: buttonLabel ? [{ type: "button", text: buttonLabel }] : [],
  });
}

/** Maintains at most one notification for the queue. A click focuses the window, and cannot answer. */
export class Notifier {
  readonly #queue: ReadonlyQueue;
  readonly #sessions: AgentSessions;
  readonly #focusWindow: (id?: string) => void;
  readonly #onFailure: () => void;
  /** A notification that is garbage-collected stays on screen, but its click is lost. */
  #warning: Notification | undefined;
  #displayed: { notification: Notification | undefined; quotedRequestId?: string } | undefined;
  /** The pending requests that the current or scheduled notification covers. */
  readonly #notifiedRequests = new Set<PendingRequest>();
  #lastArrivalTime = 0;
  #debounceTimer: NodeJS.Timeout | undefined;
  #reminderTimer: NodeJS.Timeout | undefined;

  constructor({ queue, sessions }: Core, focus: (id?: string) => void, onFailure: () => void) {
    this.#queue = queue;
    this.#sessions = sessions;
    this.#focusWindow = focus;
    this.#onFailure = onFailure;
    for (const pending of queue.listRequests()) this.#addRequest(pending);
    queue
      .on("added", (pending) => this.#addRequest(pending))
      .on("removed", (pending) => this.#removeRequest(pending));
    // A notification raised on a locked or sleeping screen may be gone before anyone has seen it.
    powerMonitor.on("resume", () => this.#showReminder(1)).on("unlock-screen", () => this.#showReminder(1));
  }

  /** Shows `message` in a separate notification, for when the window is closed. */
  showWarning(message: DisplayText, isNotice = false): void {
    this.#warning?.close();
    const title = toDisplayText(isNotice ? "New in Plainsight" : "Plainsight needs attention");
    this.#warning = this.#showNotification(title, message);
  }

  #addRequest(pending: PendingRequest): void {
    const isNewBurst = pending.arrivedAt - this.#lastArrivalTime > BURST_MS;
    this.#lastArrivalTime = pending.arrivedAt;
    if (isNewBurst && !this.#debounceTimer) this.#notifiedRequests.clear();
    this.#notifiedRequests.add(pending);
    if (isNewBurst || !this.#displayed) this.#scheduleNotification();
    this.#reminderTimer ??= setTimeout(() => this.#showReminder(2), REMINDER_MS);
  }

  #removeRequest(pending: PendingRequest): void {
    this.#notifiedRequests.delete(pending);
    if (this.#notifiedRequests.size === 0 || this.#displayed?.quotedRequestId === pending.id) {
      this.#closeNotification();
      if (this.#notifiedRequests.size > 0) this.#scheduleNotification();
    }
    if (this.#queue.size > 0) return;
    clearTimeout(this.#reminderTimer);
    this.#reminderTimer = undefined;
  }

  #scheduleNotification(): void {
    this.#debounceTimer ??= setTimeout(() => {
      this.#debounceTimer = undefined;
      this.#showQueueNotification(toDisplayText(""));
    }, DEBOUNCE_MS);
  }

  /** Shows a reminder, and schedules the next after `backoffFactor` × `REMINDER_MS`. The factor doubles up to 16. */
  #showReminder(backoffFactor: number): void {
    if (this.#queue.size === 0) return;
    for (const pending of this.#queue.listRequests()) this.#notifiedRequests.add(pending);
    this.#showQueueNotification(toDisplayText("Still waiting: "));
    clearTimeout(this.#reminderTimer);
    this.#reminderTimer = setTimeout(
      () => this.#showReminder(Math.min(2 * backoffFactor, 16)),
      backoffFactor * REMINDER_MS,
    );
  }

  #showQueueNotification(prefix: DisplayText): void {
    const [first, second] = this.#notifiedRequests;
    if (!first) return;
    this.#closeNotification();
    const { summary } = first.view;
    const origins = [
      ...new Set(
        Array.from(this.#notifiedRequests, (pending) =>
          formatSessionName(this.#sessions.getCallerName(pending)),
        ),
      ),
    ];
    const overflowSuffix =
      origins.length > MAX_ORIGINS
        ? formatDisplayText` and ${origins.length - MAX_ORIGINS} more`
        : toDisplayText("");
    // The title contains no caller text: daemons differ on whether it is markup.
    const title = second
      ? formatPendingCount(this.#queue.size)
      : formatDisplayText`${formatRiskPrefix(summary)}Approval needed`;
    const body = second
      ? formatDisplayText`${joinDisplayText(origins.slice(0, MAX_ORIGINS), ", ")}${overflowSuffix}`
      : formatDisplayText`${origins[0]!}\n${summary.headline}`;
    this.#displayed = {
      notification: this.#showNotification(formatDisplayText`${prefix}${title}`, body),
      quotedRequestId: second ? undefined : first.id,
    };
  }

  /** Calls `onFailure` if the notification is not displayed. Returns undefined if notifications are unsupported. */
  #showNotification(title: DisplayText, body: DisplayText): Notification | undefined {
    const notification = createNotification(title, body);
    if (!notification) {
      this.#onFailure();
      return undefined;
    }
    const reportFailure = (): void => {
      const isCurrent = notification === this.#warning || notification === this.#displayed?.notification;
      if (isCurrent) this.#onFailure();
    };
    const showTimer = setTimeout(reportFailure, SHOW_TIMEOUT_MS);
    notification.on("show", () => clearTimeout(showTimer));
    // macOS refuses the notifications of an unsigned app, and Windows those that the user has switched off.
    notification.on("failed", () => {
      clearTimeout(showTimer);
      // On Linux the event is emitted inside `show()`, before the caller has stored `notification`.
      setImmediate(reportFailure);
    });
    notification.on("click", () => this.#focusWindow(this.#notifiedRequests.values().next().value?.id));
    notification.show();
    return notification;
  }

  #closeNotification(): void {
    this.#displayed?.notification?.close();
    this.#displayed = undefined;
  }
}
