import { EventEmitter } from "node:events";
import { type DisplayText, toDisplayText } from "../../app/display/display-text.ts";
import type { ChatPlatformId, ChatView } from "../../app/protocol/chat.ts";
import { isSystemError } from "../../app/text/errors.ts";
import { formatLabel } from "../../app/view/labels.ts";
import type { Core } from "../core/core.ts";
import { systemVault } from "../system-vault.ts";
import { ChatClient } from "./chat-client.ts";
import { createNotice } from "./chat-messages.ts";
import { type ChatRecord, deleteChatRecord, readChatRecord, writeChatRecord } from "./chat-record.ts";
import { ChatReview } from "./chat-review.ts";
import { Outbox } from "./outbox.ts";
import { Pairing, PAIRING_TIMEOUT_MS } from "./pairing.ts";
import type { ChatCredentials, ChatError, ChatMessage, ChatText } from "./process/platform.ts";

/** In order of precedence. */
const PROBLEM_SOURCES = ["setup", "connection", "outbox", "record", "warning"] as const;
const MAX_PROBLEM_LENGTH = 300;
const MAX_NAME_LENGTH = 80;
const CLOSING_STALL_TIMEOUT_MS = 10_000;
const UNREADABLE_RECORD_MESSAGE = "Its saved connection cannot be read. Disconnect it, and connect it again.";

/** One platform's chat, from pairing until it is disconnected. */
export class ChatConnection extends EventEmitter<{ changed: []; paired: [] }> {
  /** Set once an account is paired. */
  review: ChatReview | undefined;
  readonly #platform: ChatPlatformId;
  readonly #recordPath: string;
  readonly #core: Core;
  readonly #outbox = new Outbox((call) => this.#client!.executeCall(call));
  readonly #problems = new Map<(typeof PROBLEM_SOURCES)[number], DisplayText>();
  #client: ChatClient | undefined;
  #record: ChatRecord | undefined;
  #pairing: { attempt: Pairing; credentials: ChatCredentials; timer: NodeJS.Timeout } | undefined;
  #bot: ChatView["bot"];
  #state: ChatView["state"] = "paired";
  #isOnline = false;
  #isStopped = false;

  constructor(platform: ChatPlatformId, recordPath: string, core: Core) {
    super();
    this.#platform = platform;
    this.#recordPath = recordPath;
    this.#core = core;
    this.#outbox.on("problem", (error) => {
      if (error?.kind === "unauthorized") this.#handleDisconnection(error);
      else this.#setProblem("outbox", error?.message);
    });
  }

  getView(): ChatView {
    const candidate = this.#pairing?.attempt.candidate;
    const account = candidate ? { ...candidate, name: candidate.userName } : this.#record?.account;
    return {
      platform: this.#platform,
      state: this.#state,
      bot: this.#bot,
      pairingCode: candidate ? undefined : this.#pairing?.attempt.code,
      account: account && {
        name: formatLabel(account.name, MAX_NAME_LENGTH),
        id: formatLabel(account.userId),
      },
      isOnline: this.#isOnline,
      problem: PROBLEM_SOURCES.map((source) => this.#problems.get(source)).find(Boolean),
      tokenStorage: this.#record?.credentials.storage,
    };
  }

  /** Resumes the chat that the record file describes. */
  async restoreChat(): Promise<void> {
    const record = readChatRecord(this.#recordPath);
    if (!record) return this.#setProblem("setup", UNREADABLE_RECORD_MESSAGE);
    this.#record = record;
    const credentials = await systemVault
      .unsealSecret(record.credentials)
      .then((json) => JSON.parse(json) as ChatCredentials)
      .catch(() => undefined);
    if (this.#isStopped) return;
    if (!credentials)
      return this.#setProblem(
        "setup",
        record.credentials.storage === "file"
          ? UNREADABLE_RECORD_MESSAGE
          : "The keyring did not release its token. Unlock it, and restart Plainsight.",
      );
    this.#startClient(credentials);
    this.#startReview(record);
  }

  /** Nothing is saved until `confirmAccount`. */
  startPairing(credentials: ChatCredentials): void {
    const timer = setTimeout(() => {
      this.stopClient();
      this.#setProblem("setup", "The pairing code has expired.");
    }, PAIRING_TIMEOUT_MS);
    this.#state = "pairing";
    this.#pairing = { attempt: new Pairing(), credentials, timer };
    this.#startClient(credentials);
  }

  async confirmAccount(): Promise<void> {
    const pairing = this.#pairing;
    const candidate = pairing?.attempt.candidate;
    if (!pairing || !candidate) throw new Error("No account has sent the pairing code.");
    const credentials = await systemVault.sealSecret(JSON.stringify(pairing.credentials));
    if (this.#pairing !== pairing) return;
    const { userId, chatId, userName } = candidate;
    const account = { userId, chatId, name: formatLabel(userName, MAX_NAME_LENGTH) };
    const record: ChatRecord = { version: 1, credentials, account, unclosedCards: [] };
    writeChatRecord(this.#recordPath, record);
    clearTimeout(pairing.timer);
    this.#pairing = undefined;
    this.#record = record;
    this.#state = "paired";
    this.#outbox.submitEntry({
      chatId,
      content: createNotice("Paired with Plainsight.", "Requests that wait will appear here."),
    });
    this.#startReview(record);
  }

  /** Does nothing unless an account is paired. */
  postMessage(content: ChatMessage): void {
    if (this.#record && !this.#isStopped)
      this.#outbox.submitEntry({ chatId: this.#record.account.chatId, content });
  }

  /** Saves the cards that are still open, waits for a call that is under way, and ends the chat process. */
  async stopChat(): Promise<void> {
    this.#saveRecord();
    await this.#outbox.waitForActiveCall();
    this.stopClient();
  }

  /** Deletes the token and account from the disk at once. Resolves when the cards are closed and the chat has ended. */
  deleteChat(): Promise<void> {
    this.#record = undefined;
    this.review?.close();
    const canCloseCards = this.review !== undefined && !this.#isStopped;
    if (!canCloseCards) this.stopClient();
    const closed = canCloseCards
      ? this.#outbox.flushEdits(CLOSING_STALL_TIMEOUT_MS).then(() => this.stopClient())
      : Promise.resolve();
    deleteChatRecord(this.#recordPath);
    return closed;
  }

  /** Ends the chat process without waiting for a call. */
  stopClient(): void {
    clearTimeout(this.#pairing?.timer);
    this.#pairing = undefined;
    this.#isStopped = true;
    this.#setOnline(false);
    this.#client?.stop();
  }

  #startClient(credentials: ChatCredentials): void {
    const client = new ChatClient(this.#platform, credentials);
    this.#client = client;
    client.on("ready", ({ name, applicationId }) => {
      this.#bot = { name: formatLabel(name), applicationId: applicationId as DisplayText | undefined };
      this.#problems.delete("connection");
      this.#setOnline(true);
    });
    client.on("warning", (message) => this.#setProblem("warning", message));
    client.on("disconnected", (error) => this.#handleDisconnection(error));
    client.on("press", async (press, respond) => respond(await this.review?.handlePress(press)));
    client.on("text", (text) => this.#handleText(text));
    client.start();
  }

  #startReview({ account, unclosedCards }: ChatRecord): void {
    this.review = new ChatReview(this.#platform, account, this.#core, this.#outbox);
    this.review.on("unclosedCardsChanged", () => this.#saveRecord());
    for (const card of unclosedCards) this.review.closeEarlierCard(card);
    this.emit("changed");
    this.emit("paired");
  }

  #handleText(text: ChatText): void {
    if (this.#pairing?.attempt.acceptMessage(text)) this.emit("changed");
    else void this.review?.handleReply(text);
  }

  #handleDisconnection({ kind, message }: ChatError): void {
    this.#setProblem(kind === "unauthorized" ? "setup" : "connection", message);
    if (kind === "unauthorized") this.stopClient();
    else this.#setOnline(false);
  }

  #setOnline(isOnline: boolean): void {
    this.#isOnline = isOnline;
    this.#outbox.setOnline(isOnline);
    this.emit("changed");
  }

  #setProblem(source: (typeof PROBLEM_SOURCES)[number], message: string | undefined): void {
    const problem = message === undefined ? undefined : formatLabel(message, MAX_PROBLEM_LENGTH);
    if (problem === this.#problems.get(source)) return;
    if (problem === undefined) this.#problems.delete(source);
    else this.#problems.set(source, problem);
    if (problem !== undefined) this.#core.logger.createScope("chat").warn(problem);
    this.emit("changed");
  }

  #saveRecord(): void {
    if (!this.#record || !this.review) return;
    try {
      writeChatRecord(this.#recordPath, { ...this.#record, unclosedCards: this.review.listUnclosedCards() });
      this.#setProblem("record", undefined);
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.#setProblem("record", toDisplayText("Its connection cannot be saved in the data folder."));
    }
  }
}
