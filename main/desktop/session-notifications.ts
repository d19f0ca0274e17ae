import type { Notification } from "electron";
import { formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import type { SessionState, SessionView } from "../../app/protocol/sessions.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { type FinishReport, formatFinishBody, formatFinishTitle } from "../../app/view/finish-labels.ts";
import { formatSessionName } from "../../app/view/status-labels.ts";
import type { Core } from "../core/core.ts";
import { isTerminalInFront } from "../terminal/terminals.ts";
import { createNotification } from "./notifications.ts";
import { playSound } from "./sound.ts";

interface Actions {
  openSession: (sessionId: string) => void;
  openReview: (turnId: string) => void;
}

const MIN_SOUND_INTERVAL_MS = 3000;
const MAX_RETAINED_NOTIFICATIONS = 100;

/** Announces a session that has finished or that waits in its terminal. */
export class SessionNotifier {
  readonly #core: Core;
  readonly #actions: Actions;
  /** By session id. A notification is closed when its session leaves `state`. */
  readonly #displayed = new Map<string, { notification: Notification; state: SessionState }>();
  /** By turn id. A notification that is garbage-collected stays on screen, but its click is lost. */
  readonly #reviewNotifications = new BoundedMap<string, Notification>(MAX_RETAINED_NOTIFICATIONS);
  #lastSoundTime = -Infinity;

  constructor(core: Core, actions: Actions) {
    this.#core = core;
    this.#actions = actions;
  }

  subscribe(): void {
    const { sessions, finishReports, queue, settings } = this.#core;
    sessions.on("blocked", (session) => void this.#announceWaiting(session));
    finishReports.on("reported", (report) => void this.#announceFinish(report));
    sessions.on("changed", () => this.#closeOutdatedNotifications());
    queue.on("added", async (pending) => {
      if (!settings.current.sound || queue.size > 1) return;
      if (!(await this.#isTerminalInFront(sessions.getCallerName(pending).sessionId))) this.#playSound();
    });
  }

  async #announceWaiting(session: SessionView): Promise<void> {
    const { id, host } = session;
    if (!(await this.#shouldAnnounce(id, "waiting"))) return;
    const title = formatDisplayText`Waiting in its ${toDisplayText(host)}`;
    const notification = createNotification(title, formatSessionName(this.#findSession(id) ?? session), {
      silent: true,
    });
    this.#playSound();
    if (notification) this.#replaceNotification(id, "waiting", notification);
    notification?.on("click", () => this.#actions.openSession(id)).show();
  }

  /** Nobody was asked about a call with a stand-in, so nothing silences or closes the notification of its turn. */
  async #announceFinish(report: FinishReport): Promise<void> {
    const { session, counts, hasStandIn } = report;
    if (!hasStandIn && !(await this.#shouldAnnounce(session.id, "finished"))) return;
    const turnId = counts || hasStandIn ? report.turnId : undefined;
    const [title, body] = [formatFinishTitle(report), formatFinishBody(report)];
    const buttonLabel = turnId === undefined ? undefined : toDisplayText("Review changes");
    const notification = createNotification(title, body, { silent: true, buttonLabel });
    const reportFailure = (): void => {
      if (hasStandIn) this.#core.alerts.addAlert(formatDisplayText`${title}: ${body}`);
    };
    this.#playSound();
    if (!notification) return reportFailure();
    if (!hasStandIn) this.#replaceNotification(session.id, "finished", notification);
    if (turnId !== undefined) this.#reviewNotifications.set(turnId, notification);
    const handleClick = (): void =>
      turnId === undefined ? this.#actions.openSession(session.id) : this.#actions.openReview(turnId);
    notification.on("click", handleClick).on("action", handleClick).on("failed", reportFailure).show();
  }

  /** A session that has ended counts as finished. */
  async #shouldAnnounce(sessionId: string, state: SessionState): Promise<boolean> {
    if (this.#core.settings.current.paused || (await this.#isTerminalInFront(sessionId))) return false;
    return (this.#findSession(sessionId)?.state ?? "finished") === state;
  }

  #replaceNotification(sessionId: string, state: SessionState, notification: Notification): void {
    this.#displayed.get(sessionId)?.notification.close();
    this.#displayed.set(sessionId, { notification, state });
  }

  #isTerminalInFront(sessionId: string | undefined): Promise<boolean> {
    return isTerminalInFront(this.#core.sessions.getAgentProcess(sessionId));
  }

  #playSound(): void {
    const { sound, paused } = this.#core.settings.current;
    if (!sound || paused || Date.now() - this.#lastSoundTime < MIN_SOUND_INTERVAL_MS) return;
    this.#lastSoundTime = Date.now();
    void playSound();
  }

  #findSession(sessionId: string): SessionView | undefined {
    return this.#core.sessions.listSessions().find(({ id }) => id === sessionId);
  }

  #closeOutdatedNotifications(): void {
    for (const [id, { notification, state }] of this.#displayed) {
      // The end of a headless run is followed at once by the end of its session.
      const currentState = this.#findSession(id)?.state;
      if (currentState === state) continue;
      if (currentState !== undefined || state !== "finished") notification.close();
      this.#displayed.delete(id);
    }
  }
}
