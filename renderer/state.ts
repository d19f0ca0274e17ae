import { create } from "zustand";
import type {
  ActionInputs,
  Obstruction,
  OpenedCard,
  ResolutionStatus,
  MainProcessEvent,
  SessionView,
  Status,
  PendingRequestSummary,
} from "../app/protocol/bridge.ts";
import { bridge } from "./bridge.ts";
import { hasEditInProgress, isReasonInput } from "./editing.ts";

export type Page = "requests" | "rules" | "history" | "agents" | "settings";

export interface OpenedRequest extends OpenedCard {
  request: PendingRequestSummary;
}

export interface RequestOutcome {
  request: PendingRequestSummary;
  ending: ResolutionStatus;
}

interface State {
  status: Status;
  isMac: boolean;
  page: Page | "turn-review";
  /** What the page `turn-review` shows, and where it was opened from. `key` is new each time. */
  turnReview?: { target: ActionInputs["openTurnReview"]; previousPage: Page; key: number };
  /** Oldest first. */
  pendingRequests: PendingRequestSummary[];
  sessions: SessionView[];
  /** The queue was last emptied by the end of a sample, so the window stays open. */
  hasEndedSamples: boolean;
  /** The window was hidden because its queue emptied, and has not appeared since. */
  isHiddenAsEmpty?: boolean;
  /** Incremented each time the window appears or gains focus. */
  activationCount: number;
  selectedId?: string;
  openedRequest?: OpenedRequest;
  /** The user asked for the masked values of the selected request. Its card may not have them yet. */
  isRevealRequested?: boolean;
  /** True if the user postponed the selected request, so the next request may replace it. */
  isPostponed: boolean;
  /** Incremented each time the allow delay restarts. */
  allowDelayGeneration: number;
  /** Incremented on each change to history or rules. */
  storeRevision: number;
  /** The number of pending requests that match the rule just saved. */
  matchingCount: number;
  /** Whether the window has keyboard focus, as the main process reports it. */
  isFocused: boolean;
  /** Set by the main process, from the window's position and size. */
  windowObstruction?: Obstruction;
  /** Set while the request text's scroll container is not wholly in the viewport. */
  layoutObstruction?: Obstruction;
  /** How the last request ended. Set while the window keeps focus with an empty queue. */
  lastOutcome?: RequestOutcome;
  /** Deny reasons by request id. They persist across changes of request or page. */
  reasonDrafts: Record<string, string>;
  /** The reason that was being typed when its request ended. */
  unsentReason?: { requestId: string; text: string };
  /** A request arrived, and the page was not changed because an edit was in progress. */
  hasUnseenRequest: boolean;
  isShortcutsDialogOpen: boolean;
}

/** `connectToMain` sets the remaining fields before the first render. */
export const useAppStore = create(
  () =>
    ({
      page: "requests",
      hasEndedSamples: false,
      activationCount: 0,
      isPostponed: false,
      allowDelayGeneration: 0,
      storeRevision: 0,
      matchingCount: 0,
      reasonDrafts: {},
      hasUnseenRequest: false,
      isShortcutsDialogOpen: false,
    }) as State,
);
const { getState: get, setState: set } = useAppStore;

export async function connectToMain(): Promise<void> {
  const {
    status,
    waiting: pendingRequests,
    sessions,
    selected: selectedId,
    isFocused,
    obstruction: windowObstruction,
    platform,
    reviewedTurnId,
  } = await bridge.start();
  set({ status, pendingRequests, sessions, isFocused, windowObstruction, isMac: platform === "darwin" });
  if (reviewedTurnId !== undefined) openTurnReview({ turnId: reviewedTurnId });
  bridge.onEvent(handleMainProcessEvent);
  window.addEventListener("focus", restartAllowDelay);
  await selectRequest((pendingRequests.find(({ id }) => id === selectedId) ?? pendingRequests[0])?.id);
}

export async function selectRequest(id: string | undefined, reveal = false): Promise<void> {
  set({
    selectedId: id,
    isPostponed: false,
    isRevealRequested: reveal,
    openedRequest: reveal ? get().openedRequest : undefined,
  });
  if (id !== undefined) await openRequest(id, reveal);
}

async function openRequest(id: string, reveal: boolean): Promise<void> {
  const openedCard = await bridge.open({ id, reveal });
  const request = get().pendingRequests.find((candidate) => candidate.id === id);
  if (openedCard && request && get().selectedId === id) set({ openedRequest: { request, ...openedCard } });
}

function updateRequest(request: PendingRequestSummary): void {
  const { pendingRequests, selectedId, isRevealRequested = false } = get();
  set({ pendingRequests: pendingRequests.map((other) => (other.id === request.id ? request : other)) });
  if (selectedId === request.id) void openRequest(request.id, isRevealRequested);
}

function updateSessions({ sessions, requests }: Extract<MainProcessEvent, { type: "sessions" }>): void {
  const renamed = new Map(requests.map((request) => [request.id, request]));
  set({ sessions });
  if (renamed.size > 0)
    set({ pendingRequests: get().pendingRequests.map((request) => renamed.get(request.id) ?? request) });
}

export function selectNeighbor(step: 1 | -1): void {
  const { pendingRequests, selectedId } = get();
  const next = pendingRequests.at(
    (pendingRequests.findIndex(({ id }) => id === selectedId) + step) % pendingRequests.length,
  );
  if (next && next.id !== selectedId) void selectRequest(next.id);
}

export function navigateTo(page: Page): void {
  const { page: previousPage, selectedId } = get();
  set({ page });
  if (page === "requests") set({ hasUnseenRequest: false });
  else set({ lastOutcome: undefined, unsentReason: undefined });
  // Reopen the request: this restores the masks, and the rule offer may have changed.
  if (page === "requests" && previousPage !== page) void selectRequest(selectedId);
}

export function openTurnReview(target: ActionInputs["openTurnReview"]): void {
  const { page, turnReview } = get();
  const previousPage = page === "turn-review" ? turnReview!.previousPage : page;
  set({
    page: "turn-review",
    turnReview: { target, previousPage, key: (turnReview?.key ?? 0) + 1 },
    lastOutcome: undefined,
    unsentReason: undefined,
  });
}

export function closeTurnReview(): void {
  navigateTo(get().turnReview!.previousPage);
}

export function postponeRequest(): void {
  set({ isPostponed: true, lastOutcome: undefined, unsentReason: undefined });
  void bridge.hide({ ifEmpty: false });
}

export function hideIfEmpty(): void {
  set({ lastOutcome: undefined, unsentReason: undefined, isHiddenAsEmpty: true });
  void bridge.hide({ ifEmpty: true });
}

export function setReasonDraft(id: string, text: string): void {
  const { [id]: _previous, ...otherDrafts } = get().reasonDrafts;
  set({ reasonDrafts: text ? { ...otherDrafts, [id]: text } : otherDrafts });
}

export function restartAllowDelay(): void {
  set({ allowDelayGeneration: get().allowDelayGeneration + 1 });
}

function handleMainProcessEvent(event: MainProcessEvent): void {
  const { pendingRequests, selectedId, lastOutcome, storeRevision } = get();
  switch (event.type) {
    case "added":
      return addRequest(event.request);
    case "updated":
      return updateRequest(event.request);
    case "removed":
      return removeRequest(event);
    case "sessions":
      return updateSessions(event);
    case "focus":
      set({ isFocused: event.isFocused });
      if (!event.isFocused && lastOutcome) hideIfEmpty();
      return;
    case "obstruction":
      return set({ windowObstruction: event.obstruction });
    case "select":
      // The user opened the window, so the hide timeout no longer applies.
      if (pendingRequests.length === 0) return set({ lastOutcome: undefined });
      navigateTo("requests");
      if (event.id !== undefined && event.id !== selectedId) void selectRequest(event.id);
      return;
    case "review":
      return openTurnReview({ turnId: event.turnId });
    case "rearm":
      set({ isPostponed: false, isHiddenAsEmpty: false, activationCount: get().activationCount + 1 });
      return restartAllowDelay();
    case "status":
      return set({ status: event.status });
    case "recorded":
      return set({ storeRevision: storeRevision + 1 });
  }
}

/** Shows `request`, unless another request is on screen or the user is editing in the focused window. */
function addRequest(request: PendingRequestSummary): void {
  const { pendingRequests, selectedId, isPostponed, page, isFocused } = get();
  const isOnOtherPage = page !== "requests";
  const isEditing = isOnOtherPage && isFocused && hasEditInProgress();
  set({
    pendingRequests: [...pendingRequests, request],
    lastOutcome: undefined,
    isHiddenAsEmpty: false,
    hasUnseenRequest: isEditing,
  });
  if (!isEditing) set({ page: "requests" });
  if (!isFocused) set({ isShortcutsDialogOpen: false });
  if (selectedId === undefined || isPostponed || isOnOtherPage) void selectRequest(request.id);
}

function removeRequest({ id, ending, by }: Extract<MainProcessEvent, { type: "removed" }>): void {
  const index = get().pendingRequests.findIndex((candidate) => candidate.id === id);
  if (index < 0) return;
  const { isFocused, selectedId, page } = get();
  const request = get().pendingRequests[index]!;
  const pendingRequests = get().pendingRequests.toSpliced(index, 1);
  const isTypingReason = isFocused && selectedId === id && isReasonInput(document.activeElement);
  if (by === "user") set({ unsentReason: undefined });
  else if (isTypingReason)
    set({ unsentReason: { requestId: id, text: (document.activeElement as HTMLInputElement).value } });
  setReasonDraft(id, "");
  set({ pendingRequests, matchingCount: Math.min(get().matchingCount, pendingRequests.length) });
  if (selectedId === id) void selectRequest((pendingRequests[index] ?? pendingRequests[0])?.id);
  if (pendingRequests.length > 0 || page !== "requests") return;
  set({ hasEndedSamples: request.isSample === true });
  if (request.isSample) return;
  const isAnsweringInTerminal = ending === "handed-back" && by === "user";
  if (isFocused && !isAnsweringInTerminal) set({ lastOutcome: { request, ending } });
  else hideIfEmpty();
}
