import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { isDeepStrictEqual } from "node:util";
import { joinDisplayText } from "../../app/display/display-text.ts";
import { buildPreview } from "../../app/display/preview.ts";
import { createRepeatMasker } from "../../app/display/secrets/repeats.ts";
import { CHAT_PLATFORMS, type ChatPlatformId } from "../../app/protocol/chat.ts";
import { ALLOW_DELAY_MS } from "../../app/protocol/limits.ts";
import { renderChat } from "../../app/view/chat-card.ts";
import type { Core } from "../core/core.ts";
import { waitForDelay } from "../support/delay.ts";
import type { PendingRequest, Resolution } from "../core/queue.ts";
import type { ReviewSession } from "../core/review-session.ts";
import { formatSessionName } from "../../app/view/status-labels.ts";
import {
  createCardMessage,
  createNotice,
  describeOutcome,
  DISCONNECTED_OUTCOME,
  INTERRUPTED_OUTCOME,
  needsSendButton,
  type OpenCardState,
  UNKNOWN_CARD_MESSAGE,
} from "./chat-messages.ts";
import type { Outbox, OutboxEntry } from "./outbox.ts";
import type { ChatPress, ChatSender, ChatText } from "./process/platform.ts";

/** What a posted card is edited to if the app stops before that card is closed. */
export interface UnclosedCard {
  messageId: string;
  title: string;
  body: string;
}

interface PostedCard extends OpenCardState {
  entry: OutboxEntry;
  openedAt: number;
  /** When the platform showed the current `token`, if that replaced another. */
  replacedAt?: number;
}

const RECHECK_INTERVAL_MS = 60_000;
/** A press this soon after a card was replaced was meant for the earlier version. */
const REPLACEMENT_DELAY_MS = 1000;
const MAX_REASON_LENGTH = 2000;
const MAX_CLOSED_MESSAGES = 1000;
const ENDED_NOTICE = "That card has ended.";
const STALE_NOTICE = "That request is no longer waiting.";
const CHANGED_NOTICE = "The card has changed. Read it again.";

/** The cards of one paired account. Every press and reply is checked here, in the main process. */
export class ChatReview extends EventEmitter<{ unclosedCardsChanged: [] }> {
  readonly #platform: ChatPlatformId;
  readonly #account: ChatSender;
  readonly #core: Core;
  readonly #outbox: Outbox;
  readonly #review: ReviewSession;
  readonly #cards = new Map<PendingRequest, PostedCard>();
  readonly #closingMessages = new Map<OutboxEntry, Omit<UnclosedCard, "messageId">>();
  /** The ids of the latest messages whose buttons were removed, so that a late press does not replace an outcome. */
  readonly #closedMessageIds = new Set<string>();
  #changeEventTimer: NodeJS.Immediate | undefined;

  constructor(platform: ChatPlatformId, account: ChatSender, core: Core, outbox: Outbox) {
    super();
    this.#platform = platform;
    this.#account = account;
    this.#core = core;
    this.#outbox = outbox;
    this.#review = core.createReviewSession({
      id: platform,
      maxDisplayedRequests: Infinity,
      isVisible: () => true,
      recheckIntervalMs: RECHECK_INTERVAL_MS,
    });
    outbox.on("sent", (entry) => this.#handleSent(entry));
  }

  listUnclosedCards(): UnclosedCard[] {
    return [...this.#closingMessages].flatMap(([{ messageId }, message]) =>
      messageId === undefined ? [] : { messageId, ...message },
    );
  }

  /** Closes a card that an earlier run of the app left open. */
  closeEarlierCard({ messageId, title, body }: UnclosedCard): void {
    const entry = { chatId: this.#account.chatId, messageId, content: createNotice(title, "", body) };
    this.#closingMessages.set(entry, { title, body });
    this.#outbox.submitEntry(entry);
  }

  /** Posts the card of `pending`, or replaces it if the request has a new view. */
  async showRequest(pending: PendingRequest): Promise<void> {
    if (pending.isLoading) return;
    const opened = await this.#review.openRequest({ id: pending.id, reveal: false });
    if (opened?.revision !== pending.revision || !this.#core.queue.get(pending.id)) return;
    const { view } = pending;
    const spec = CHAT_PLATFORMS[this.#platform];
    const sessionName = formatSessionName(this.#core.sessions.getCallerName(pending));
    const card = renderChat({ view, sessionName, copyText: opened.copyNotice?.text, ...spec });
    if (!card.restriction) this.#review.readBlock({ id: pending.id, index: view.laterBlocks.length });
    const selections = card.questions?.map((): number[] => []) ?? [];
    const state = { pending, card, token: randomBytes(16).toString("base64url"), selections };
    const previous = this.#cards.get(pending);
    const entry = Object.assign(previous?.entry ?? { chatId: this.#account.chatId }, {
      content: createCardMessage(state),
    });
    const replacedAt = previous?.entry.sentContent && Infinity;
    this.#cards.set(pending, { ...state, entry, openedAt: performance.now(), replacedAt });
    const headline = createRepeatMasker(view.secrets)(view.summary.headline);
    const summary = buildPreview(
      joinDisplayText([sessionName, headline], "\n"),
      spec.maxBodyLength,
      spec.markup,
    );
    this.#closingMessages.set(entry, { title: INTERRUPTED_OUTCOME, body: summary.text });
    this.#outbox.submitEntry(entry);
  }

  closeRequest(pending: PendingRequest, resolution: Resolution): void {
    const posted = this.#cards.get(pending);
    if (posted) this.#closeCard(posted, describeOutcome(pending, resolution));
  }

  /** Returns the notice for the presser. */
  async handlePress(press: ChatPress): Promise<string | undefined> {
    if (!this.#isFromAccount(press)) return undefined;
    const posted = await this.#findCard(press.messageId);
    if (!posted) return this.#handleStalePress(press.messageId);
    const [token, choice = ""] = press.data.split(":");
    const { options, actions } = posted.entry.content;
    const isOffered = [...options, ...actions].some(({ data }) => data === press.data);
    if (token !== posted.token || !isOffered) return CHANGED_NOTICE;
    const { id } = posted.pending;
    if (choice === "deny") return this.#review.denyRequest({ id, reason: "" }) ? undefined : STALE_NOTICE;
    if (performance.now() - (posted.replacedAt ?? -Infinity) < REPLACEMENT_DELAY_MS) return CHANGED_NOTICE;
    if (choice.startsWith("option") && this.#selectOption(posted, choice)) return undefined;
    if (posted.selections.some(({ length }) => length === 0))
      return "Choose an option for each question first.";
    // A new card has no earlier content that the press could have been meant for, so the delay is only waited out.
    const remainingMs = posted.openedAt + ALLOW_DELAY_MS - performance.now();
    if (remainingMs > 0) await waitForDelay(remainingMs + 5);
    if (this.#cards.get(posted.pending) === posted && (await this.#submitApproval(posted))) return undefined;
    return this.#core.queue.get(id) ? CHANGED_NOTICE : STALE_NOTICE;
  }

  async handleReply(reply: ChatText): Promise<void> {
    if (!this.#isFromAccount(reply) || reply.repliedMessageId === undefined) return;
    const posted = await this.#findCard(reply.repliedMessageId);
    if (posted)
      this.#review.denyRequest({ id: posted.pending.id, reason: reply.text.slice(0, MAX_REASON_LENGTH) });
  }

  /** Makes every button of this chat stale, and submits the edits that remove them. */
  close(): void {
    for (const posted of this.#cards.values()) this.#closeCard(posted, DISCONNECTED_OUTCOME);
    this.#review.close();
  }

  #closeCard({ pending, entry, card }: PostedCard, title: string): void {
    this.#cards.delete(pending);
    Object.assign(entry, { content: createNotice(title, "", card.body), isDropped: true });
    this.#closingMessages.get(entry)!.title = title;
    this.#outbox.submitEntry(entry);
    if (entry.messageId !== undefined) this.#scheduleChangeEvent();
    else
      void this.#outbox
        .waitForActiveCall()
        .then(() => entry.messageId ?? this.#closingMessages.delete(entry));
  }

  /** Closes the message `messageId` unless it has, or is about to get, its own outcome. Returns the notice. */
  #handleStalePress(messageId: string): string {
    const isClosing = [...this.#closingMessages.keys()].some((entry) => entry.messageId === messageId);
    if (!isClosing && !this.#closedMessageIds.has(messageId)) {
      this.#recordClosedMessage(messageId);
      this.#outbox.submitEntry({ chatId: this.#account.chatId, messageId, content: UNKNOWN_CARD_MESSAGE });
    }
    return ENDED_NOTICE;
  }

  #recordClosedMessage(messageId: string): void {
    this.#closedMessageIds.add(messageId);
    if (this.#closedMessageIds.size > MAX_CLOSED_MESSAGES)
      this.#closedMessageIds.delete(this.#closedMessageIds.keys().next().value!);
  }

  /** Emits one event for all cards that close together, since each event causes a synchronous write of the record. */
  #scheduleChangeEvent(): void {
    clearImmediate(this.#changeEventTimer);
    this.#changeEventTimer = setImmediate(() => this.emit("unclosedCardsChanged"));
  }

  #isFromAccount({ userId, chatId }: ChatSender): boolean {
    return userId === this.#account.userId && chatId === this.#account.chatId;
  }

  async #findCard(messageId: string): Promise<PostedCard | undefined> {
    const findCard = (): PostedCard | undefined =>
      [...this.#cards.values()].find(({ entry }) => entry.messageId === messageId);
    // An event can overtake the response that carries the id of its message.
    if (!findCard()) await this.#outbox.waitForActiveCall();
    return findCard();
  }

  /** Returns true if the answer still has to be sent by another press. */
  #selectOption(posted: PostedCard, choice: string): boolean {
    const [questionIndex = 0, optionIndex = 0] = choice.split("-").slice(1).map(Number);
    const questions = posted.card.questions!;
    const selected = posted.selections[questionIndex]!;
    const toggled = selected.includes(optionIndex)
      ? selected.filter((index) => index !== optionIndex)
      : [...selected, optionIndex].sort((a, b) => a - b);
    posted.selections[questionIndex] = questions[questionIndex]!.isMultiple ? toggled : [optionIndex];
    if (!needsSendButton(questions)) return false;
    posted.entry.content = createCardMessage(posted);
    this.#outbox.submitEntry(posted.entry);
    return true;
  }

  async #submitApproval({ pending: { id, view }, selections }: PostedCard): Promise<boolean> {
    const input = { id, acknowledged: false };
    if (view.summary.kind === "plan") return this.#review.approvePlan({ ...input, acceptsEdits: false });
    if (view.summary.kind !== "question") return (await this.#review.allowRequest(input)).allowed;
    return this.#review.answerQuestions({
      ...input,
      answers: selections.map((optionIndexes) => ({ optionIndexes })),
    });
  }

  #handleSent(entry: OutboxEntry): void {
    if (!this.#closingMessages.has(entry)) return;
    const messageId = entry.messageId!;
    // Discord answers a repeated post with the first message, which a press may have closed in the meantime.
    if (this.#closedMessageIds.delete(messageId)) entry.sentContent = UNKNOWN_CARD_MESSAGE;
    const posted = [...this.#cards.values()].find((card) => card.entry === entry);
    const isCurrent = isDeepStrictEqual(entry.sentContent, entry.content);
    // The card was replaced while its post was under way, so the platform shows the earlier `token`.
    if (posted && !entry.sentContent?.actions.some(({ data }) => data.startsWith(posted.token)))
      posted.replacedAt = Infinity;
    if (posted?.replacedAt === Infinity && isCurrent) posted.replacedAt = performance.now();
    if (!posted && isCurrent) {
      this.#closingMessages.delete(entry);
      this.#recordClosedMessage(messageId);
    }
    this.emit("unclosedCardsChanged");
  }
}
