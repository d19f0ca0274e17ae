import type { Notification } from "electron";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import type { SessionState, SessionView } from "../../app/protocol/sessions.ts";
import type { Core } from "../core/core.ts";
import { isTerminalInFront } from "../terminal/terminals.ts";
import { formatDurationLabel, formatSessionName } from "../../app/view/status-labels.ts";
import { createNotification } from "./notifications.ts";
import { playSound } from "./sound.ts";

/** The end of a shorter turn is not announced. */
const LONG_TURN_MS = Number(process.env.PLAINSIGHT_LONG_TURN_MS) || 30_000;
const MIN_SOUND_INTERVAL_MS = 3000;

/** Announces a session that has finished or that waits in its terminal, unless that terminal is in front. */
export class SessionNotifier {
  readonly #core: Core;
  readonly #openSession: (sessionId: string) => void;
  /** By session id. A notification is closed when its session leaves `state`. */
  readonly #displayed = new Map<string, { notification: Notification; state: SessionState }>();
  #lastSoundTime = -Infinity;

  constructor(core: Core, openSession: (sessionId: string) => void) {
    this.#core = core;
    this.#openSession = openSession;
  }

  subscribe(): void {
    const { sessions, queue, settings } = this.#core;
    sessions.on("blocked", (session) => {
      void this.#announceSession(session, formatDisplayText`Waiting in its ${toDisplayText(session.host)}`);
    });
    sessions.on("finished", (session, durationMs) => {
      if (durationMs < LONG_TURN_MS || !settings.current.notifyWhenFinished) return;
      void this.#announceSession(
        session,
        formatDisplayText`Finished after ${formatDurationLabel(durationMs)}`,
      );
    });
    sessions.on("changed", () => this.#closeOutdatedNotifications());
    queue.on("added", async (pending) => {
      if (!settings.current.sound || queue.size > 1) return;
      if (!(await this.#isTerminalInFront(sessions.getCallerName(pending).sessionId))) this.#playSound();
    });
  }

  async #announceSession(session: SessionView, title: DisplayText): Promise<void> {
    const { id, state } = session;
    if (this.#core.settings.current.paused || (await this.#isTerminalInFront(id))) return;
    if ((this.#getState(id) ?? "finished") !== state) return;
    this.#playSound();
    const notification = createNotification(title, formatSessionName(session), { silent: true });
    if (!notification) return;
    this.#displayed.get(id)?.notification.close();
    this.#displayed.set(id, { notification, state });
    notification.on("click", () => this.#openSession(id)).show();
  }

  #isTerminalInFront(sessionId: string | undefined): Promise<boolean> {
    return isTerminalInFront(this.#core.sessions.getAgentProcess(sessionId));
  }

  #playSound(): void {
    if (!this.#core.settings.current.sound || Date.now() - this.#lastSoundTime < MIN_SOUND_INTERVAL_MS)
      return;
    this.#lastSoundTime = Date.now();
    void playSound();
  }

  #getState(sessionId: string): SessionState | undefined {
    return this.#core.sessions.listSessions().find(({ id }) => id === sessionId)?.state;
  }

  #closeOutdatedNotifications(): void {
    for (const [id, { notification, state }] of this.#displayed) {
      // The end of a headless run is followed at once by the end of its session.
      const currentState = this.#getState(id);
      if (currentState === state) continue;
      if (currentState !== undefined || state !== "finished") notification.close();
      this.#displayed.delete(id);
    }
  }
}
