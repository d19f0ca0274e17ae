import { formatDisplayText, joinDisplayText } from "../../app/display/display-text.ts";
import { buildPreview } from "../../app/display/preview.ts";
import { CHAT_PLATFORMS, type ChatPlatformId } from "../../app/protocol/chat.ts";
import { type FinishReport, formatFinishBody, formatFinishTitle } from "../../app/view/finish-labels.ts";
import type { Settings } from "../../app/protocol/bridge.ts";
import { waitForDelay } from "../support/delay.ts";
import { createNotice } from "./chat-messages.ts";
import type { ChatMessage } from "./process/platform.ts";

interface Dependencies {
  settings: { readonly current: Pick<Settings, "paused" | "chatDelaySeconds"> };
  isScreenLocked: () => Promise<boolean>;
  /** Returns the whole seconds since the last input. */
  getIdleSeconds: () => number;
  postMessage: (createMessage: (platform: ChatPlatformId) => ChatMessage) => void;
}

const POLL_INTERVAL_MS = 2000;
/** The idle time is rounded down to seconds. */
const IDLE_TOLERANCE_MS = 1500;
/** At most `MAX_POST_COUNT` messages are posted within this time. Further reports wait, and share one message. */
const POST_WINDOW_MS = 5 * 60 * 1000;
const MAX_POST_COUNT = 3;
const MAX_LISTED_REPORTS = 5;

/** Posts the end of a turn to the chats, unless someone is at the computer. */
export class FinishAnnouncer {
  readonly #dependencies: Dependencies;
  /** The newest of the reports that wait for the next message, and the number of all of them. */
  #batch = { reports: [] as FinishReport[], reportCount: 0 };
  #postTimes: number[] = [];

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
  }

  async announceReport(report: FinishReport): Promise<void> {
    if (!(await this.#waitUntilUnattended())) return;
    const { reports, reportCount } = this.#batch;
    this.#batch = { reports: [...reports, report].slice(-MAX_LISTED_REPORTS), reportCount: reportCount + 1 };
    const delayMs = (this.#postTimes.at(-MAX_POST_COUNT) ?? -Infinity) + POST_WINDOW_MS - Date.now();
    if (reportCount === 0) setTimeout(() => this.#postBatch(), Math.max(0, delayMs));
  }

  /** Resolves to false at the first input from now on, since that person has seen the notification, or during Pause. */
  async #waitUntilUnattended(): Promise<boolean> {
    const { settings, isScreenLocked, getIdleSeconds } = this.#dependencies;
    const startedAt = Date.now();
    for (; !settings.current.paused; await waitForDelay(POLL_INTERVAL_MS)) {
      const idleSeconds = getIdleSeconds();
      const hadInput = 1000 * idleSeconds + IDLE_TOLERANCE_MS < Date.now() - startedAt;
      if (idleSeconds >= settings.current.chatDelaySeconds || (await isScreenLocked())) return true;
      if (hadInput) return false;
    }
    return false;
  }

  #postBatch(): void {
    const { reports, reportCount } = this.#batch;
    this.#batch = { reports: [], reportCount: 0 };
    if (this.#dependencies.settings.current.paused) return;
    this.#postTimes = [...this.#postTimes, Date.now()].slice(-MAX_POST_COUNT);
    this.#dependencies.postMessage((platform) => createFinishMessage(platform, reports, reportCount));
  }
}

function createFinishMessage(
  platform: ChatPlatformId,
  reports: FinishReport[],
  reportCount: number,
): ChatMessage {
  const { maxBodyLength, markup } = CHAT_PLATFORMS[platform];
  const title = reportCount === 1 ? formatFinishTitle(reports[0]!) : `${reportCount} turns have ended`;
  const lines = reports.map(formatFinishBody);
  if (reportCount > reports.length) lines.unshift(formatDisplayText`The last ${reports.length}:`);
  return createNotice(title, "", buildPreview(joinDisplayText(lines, "\n"), maxBodyLength, markup).text);
}
