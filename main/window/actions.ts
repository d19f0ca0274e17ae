import { join } from "node:path";
import { app, dialog } from "electron";
import type { HistoryFilter, Status } from "../../app/protocol/bridge.ts";
import { SAMPLES } from "../../app/protocol/samples.ts";
import type { Chats } from "../chat/chats.ts";
import type { Core } from "../core/core.ts";
import { RestoreSession } from "../core/restore-session.ts";
import { TurnReviewSession } from "../core/turn-review-session.ts";
import { exportEntries } from "../store/export.ts";
import { hasAmbiguousClient } from "../terminal/daemon-client.ts";
import { canShowTerminal, showTerminal } from "../terminal/terminals.ts";
import { captureResult, registerActionHandlers } from "./ipc.ts";
import { forwardCoreEvents } from "./events.ts";
import { createSnapshotSettingsActions } from "./snapshot-settings.ts";
import type { AppWindow } from "./window.ts";

/** Registers the window's IPC actions, and forwards the core's events to it. */
export function connectWindow(
  window: AppWindow,
  core: Core,
  chats: Chats,
  getStatus: () => Status,
  getRequestedId: () => string | undefined,
): { showTurnReview: (turnId: string) => void } {
  const { queue, approvals, sessions, store, history, rules, settings, unrecognizedPayloads } = core;
  const review = core.createReviewSession({
    id: "window",
    maxDisplayedRequests: 1,
    isVisible: () => window.isVisible,
    isObstructed: () => window.refreshObstruction() !== undefined,
  });
  const restore = new RestoreSession({
    history,
    snapshots: core.snapshots,
    isVisible: () => window.isVisible,
  });
  const turnReview = new TurnReviewSession({ turnLoader: core.turnLoader, changes: core.changes, restore });
  /** The turn that the user asked for, until the page, which may have yet to load, has opened it. */
  let reviewedTurnId: string | undefined;
  // Loaded on demand: the agents' settings editors are large and rarely used.
  const loadAgentsPage = (): Promise<typeof import("./agents-page.ts")> => import("./agents-page.ts");

  registerActionHandlers(window, core.logger.createScope("window"), {
    start: () => {
      review.clearDisplayedRequests();
      const platform = process.platform === "darwin" ? "darwin" : "other";
      return {
        status: getStatus(),
        waiting: queue.listRequests().map((pending) => sessions.summarizeRequest(pending)),
        sessions: sessions.listSessions(),
        selected: getRequestedId(),
        reviewedTurnId,
        isFocused: window.isFocused,
        obstruction: window.refreshObstruction(),
        platform,
      };
    },
    open: (input) => review.openRequest(input),
    readBlock: (input) => review.readBlock(input),
    readFoldedBlock: (input) => review.readFoldedBlock(input),
    allow: (input) => review.allowRequest(input),
    answerQuestions: (input) => review.answerQuestions(input),
    approvePlan: (input) => review.approvePlan(input),
    deny: (input) => void review.denyRequest(input),
    handBack: (input) => void review.handBackRequest(input),
    allowMatching: () => review.allowMatchingRequests(),
    hide: ({ ifEmpty }) => (ifEmpty && queue.size > 0 ? undefined : window.hide()),
    queueSamples: () => {
      for (const { command, ...context } of SAMPLES) {
        const request = { ...context, subject: { kind: "shell", text: command } } as const;
        void captureResult(() => approvals.submitRequest(request, new AbortController().signal));
      }
    },
    canShowTerminal: async ({ sessionId }) => {
      const agentProcess = sessions.getAgentProcess(sessionId);
      return (await hasAmbiguousClient(agentProcess)) ? "ambiguous" : canShowTerminal(agentProcess);
    },
    showTerminal: async ({ sessionId }) => void (await showTerminal(sessions.getAgentProcess(sessionId))),
    listRules: () => rules.listRules(),
    getRuleOffer: (input) => review.getRuleOffer(input),
    saveRestriction: (input) => captureResult(() => review.saveRestriction(input)),
    listRuleScopes: ({ id }) => rules.listScopeOptions(id),
    changeRuleScope: ({ id, index, leavesSandbox }) => rules.changeScope(id, index, leavesSandbox),
    revokeRules: ({ ids }) => rules.revokeRules(ids),
    tryCommand: (input) => core.tryCommand(input),
    answerSuggestion: ({ id, accept }) => rules.answerSuggestion(id, accept),
    searchHistory: ({ filter, before }) => history.search(filter, before),
    listHistoryFilters: () => history.listFilters(),
    exportHistory: (filter) => captureResult(() => exportHistory(window, core, filter)),
    clearHistory: () => captureResult(() => history.clear()),
    listSavedFiles: ({ entryId }) => captureResult(() => restore.listSavedFiles(entryId)),
    previewRestore: (input) => captureResult(() => restore.previewEntry(input)),
    applyRestore: (input) => captureResult(() => restore.applyPreview(input)),
    openTurnReview: (target) => {
      reviewedTurnId = undefined;
      return captureResult(() => turnReview.openReview(target));
    },
    summarizeTurnFiles: ({ reviewId }) => captureResult(() => turnReview.summarizeFiles(reviewId)),
    openFileDiff: (input) => captureResult(() => turnReview.openDiff(input)),
    readDiffBlock: (input) => turnReview.readDiffBlock(input),
    previewTurnRestore: (input) => captureResult(() => turnReview.previewRestore(input)),
    replaceStore: () => store.replaceDatabase(),
    dismissAlert: ({ alertId }) => core.alerts.dismissAlert(alertId),
    changeSettings: (change) => settings.applyChange(change),
    ...createSnapshotSettingsActions(core),
    pairChat: async ({ platform, ...credentials }) =>
      (await chats.loadService()).startPairing(platform, credentials),
    confirmChatAccount: ({ platform }) =>
      captureResult(async () => (await chats.loadService()).confirmAccount(platform)),
    disconnectChat: async ({ platform }) => (await chats.loadService()).disconnectChat(platform),
    describeRestrictionGaps: async () => (await loadAgentsPage()).describeRestrictionGaps(),
    listAgents: async () => (await loadAgentsPage()).listAgentViews(unrecognizedPayloads),
    planConnection: (input) => captureResult(async () => (await loadAgentsPage()).buildPlanView(input)),
    applyConnection: () => captureResult(async () => (await loadAgentsPage()).applyDisplayedPlan()),
  });

  forwardCoreEvents(window, core);
  queue.on("removed", (pending, { ending, frontEnd }) => {
    if (ending !== "handed-back" || frontEnd !== "window") return;
    void showTerminal(sessions.getAgentProcess(sessions.getCallerName(pending).sessionId));
  });
  window.on("closed", () => review.clearDisplayedRequests());
  window.on("closed", () => restore.clearPreview());
  window.on("closed", () => turnReview.closeReview());
  window.on("unobstructed", () => review.restartAllowDelay());
  window.on("activated", () => {
    review.restartAllowDelay();
    window.sendEvent({ type: "rearm" });
  });
  const showTurnReview = (turnId: string): void => {
    reviewedTurnId = turnId;
    window.sendEvent({ type: "review", turnId });
    window.focus();
  };
  return { showTurnReview };
}

async function exportHistory(
  window: AppWindow,
  { history }: Core,
  filter: HistoryFilter,
): Promise<number | undefined> {
  const { filePath } = await dialog.showSaveDialog(window.browserWindow!, {
    defaultPath: join(app.getPath("home"), "plainsight-history.jsonl"),
    filters: [{ name: "JSON Lines", extensions: ["jsonl"] }],
    properties: ["showOverwriteConfirmation"],
  });
  return filePath ? exportEntries(history.listEntries(filter), filePath, filter) : undefined;
}
