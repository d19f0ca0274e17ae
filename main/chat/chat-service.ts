import { EventEmitter } from "node:events";
import { powerMonitor } from "electron";
import { getChatRecordPath } from "../../app/platform/locations.ts";
import type { ChatPlatformId, ChatView } from "../../app/protocol/chat.ts";
import type { Core } from "../core/core.ts";
import type { PendingRequest } from "../core/queue.ts";
import { ChatConnection } from "./chat-connection.ts";
import type { ChatReview } from "./chat-review.ts";
import { FinishAnnouncer } from "./finish-announcer.ts";
import type { ChatCredentials } from "./process/platform.ts";
import { isScreenLocked } from "./screen-lock.ts";

/** The lock is polled only while a request has yet to be posted. */
const LOCK_POLL_INTERVAL_MS = 2000;
const MIN_POLL_INTERVAL_MS = 20;

/** The connected chats. It decides when a pending request is posted to them. */
export class ChatService extends EventEmitter<{ changed: [] }> {
  readonly #core: Core;
  readonly #connections = new Map<ChatPlatformId, ChatConnection>();
  /** Disconnected chats that are still closing their cards. */
  readonly #closingConnections = new Map<ChatPlatformId, ChatConnection>();
  /** The requests whose delay is over. */
  readonly #dueRequests = new WeakSet<PendingRequest>();
  #pollTimer: NodeJS.Timeout | undefined;
  #isCheckingLock = false;

  constructor(core: Core) {
    super();
    this.#core = core;
    core.queue.on("added", () => this.#schedulePoll(0));
    core.queue.on("updated", (pending) => {
      // Deferred until each review session has discarded the earlier view.
      if (this.#dueRequests.has(pending)) queueMicrotask(() => this.#showRequest(pending));
    });
    core.queue.on("removed", (pending, resolution) => {
      for (const review of this.#listReviews()) review.closeRequest(pending, resolution);
    });
    core.settings.on("changed", () => this.#schedulePoll(0));
    const announcer = new FinishAnnouncer({
      settings: core.settings,
      isScreenLocked,
      getIdleSeconds: () => powerMonitor.getSystemIdleTime(),
      postMessage: (createMessage) => {
        for (const [platform, connection] of this.#connections)
          connection.postMessage(createMessage(platform));
      },
    });
    core.finishReports.on("reported", (report) => {
      if (this.#listReviews().length > 0) void announcer.announceReport(report);
    });
  }

  listViews(): ChatView[] {
    return Array.from(this.#connections.values(), (connection) => connection.getView());
  }

  restoreChat(platform: ChatPlatformId): Promise<void> {
    return this.#addConnection(platform).restoreChat();
  }

  startPairing(platform: ChatPlatformId, credentials: ChatCredentials): void {
    if (this.#connections.get(platform)?.getView().state === "paired")
      throw new Error("Disconnect this chat first.");
    this.disconnectChat(platform);
    // A second client of the same bot could receive the pairing code.
    this.#closingConnections.get(platform)?.stopClient();
    this.#addConnection(platform).startPairing(credentials);
    this.emit("changed");
  }

  async confirmAccount(platform: ChatPlatformId): Promise<void> {
    await this.#connections.get(platform)?.confirmAccount();
  }

  disconnectChat(platform: ChatPlatformId): void {
    const connection = this.#connections.get(platform);
    this.#connections.delete(platform);
    if (connection) {
      this.#closingConnections.set(platform, connection);
      void connection.deleteChat().then(() => {
        if (this.#closingConnections.get(platform) === connection) this.#closingConnections.delete(platform);
      });
    }
    this.emit("changed");
  }

  async stopChats(): Promise<void> {
    const connections = [...this.#connections.values(), ...this.#closingConnections.values()];
    await Promise.all(connections.map((connection) => connection.stopChat()));
  }

  #addConnection(platform: ChatPlatformId): ChatConnection {
    const connection = new ChatConnection(platform, getChatRecordPath(platform), this.#core);
    this.#connections.set(platform, connection);
    connection.on("changed", () => this.emit("changed"));
    connection.on("paired", () => {
      for (const pending of this.#core.queue.listRequests())
        if (this.#dueRequests.has(pending)) void connection.review!.showRequest(pending);
      this.#schedulePoll(0);
    });
    return connection;
  }

  #listReviews(): ChatReview[] {
    return [...this.#connections.values()].flatMap(({ review }) => review ?? []);
  }

  #showRequest(pending: PendingRequest): void {
    for (const review of this.#listReviews()) void review.showRequest(pending);
  }

  #schedulePoll(delayMs: number): void {
    clearTimeout(this.#pollTimer);
    if (this.#listReviews().length > 0) this.#pollTimer = setTimeout(() => this.#pollRequests(), delayMs);
  }

  #pollRequests(): void {
    const delayMs = 1000 * this.#core.settings.current.chatDelaySeconds;
    const [oldest] = this.#releaseRequests(Date.now() - delayMs);
    if (!oldest) return;
    const remainingMs = oldest.arrivedAt + delayMs - Date.now();
    this.#schedulePoll(Math.max(MIN_POLL_INTERVAL_MS, Math.min(remainingMs, LOCK_POLL_INTERVAL_MS)));
    if (this.#isCheckingLock) return;
    this.#isCheckingLock = true;
    void isScreenLocked().then((isLocked) => {
      this.#isCheckingLock = false;
      return isLocked && this.#releaseRequests(Infinity);
    });
  }

  /** Posts the requests that arrived by `time`, and returns those that have yet to be posted. */
  #releaseRequests(time: number): PendingRequest[] {
    const scheduledRequests = this.#core.queue
      .listRequests()
      .filter((pending) => !this.#dueRequests.has(pending));
    for (const pending of scheduledRequests.filter(({ arrivedAt }) => arrivedAt <= time)) {
      this.#dueRequests.add(pending);
      this.#showRequest(pending);
    }
    return scheduledRequests.filter(({ arrivedAt }) => arrivedAt > time);
  }
}
