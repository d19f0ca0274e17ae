import { contextBridge, ipcRenderer } from "electron";
import type { ActionName, Bridge, MainProcessEvent } from "../../app/protocol/bridge.ts";

function createInvoker<Name extends ActionName>(name: Name): Bridge[Name] {
  return ((input: unknown) => ipcRenderer.invoke(name, input)) as Bridge[Name];
}

contextBridge.exposeInMainWorld("plainsight", {
  start: createInvoker("start"),
  open: createInvoker("open"),
  readBlock: createInvoker("readBlock"),
  readFoldedBlock: createInvoker("readFoldedBlock"),
  allow: createInvoker("allow"),
  answerQuestions: createInvoker("answerQuestions"),
  approvePlan: createInvoker("approvePlan"),
  deny: createInvoker("deny"),
  handBack: createInvoker("handBack"),
  allowMatching: createInvoker("allowMatching"),
  hide: createInvoker("hide"),
  queueSamples: createInvoker("queueSamples"),
  canShowTerminal: createInvoker("canShowTerminal"),
  showTerminal: createInvoker("showTerminal"),
  listRules: createInvoker("listRules"),
  getRuleOffer: createInvoker("getRuleOffer"),
  saveRestriction: createInvoker("saveRestriction"),
  listRuleScopes: createInvoker("listRuleScopes"),
  changeRuleScope: createInvoker("changeRuleScope"),
  revokeRules: createInvoker("revokeRules"),
  tryCommand: createInvoker("tryCommand"),
  answerSuggestion: createInvoker("answerSuggestion"),
  searchHistory: createInvoker("searchHistory"),
  listHistoryFilters: createInvoker("listHistoryFilters"),
  exportHistory: createInvoker("exportHistory"),
  clearHistory: createInvoker("clearHistory"),
  listSavedFiles: createInvoker("listSavedFiles"),
  previewRestore: createInvoker("previewRestore"),
  applyRestore: createInvoker("applyRestore"),
  replaceStore: createInvoker("replaceStore"),
  dismissAlert: createInvoker("dismissAlert"),
  changeSettings: createInvoker("changeSettings"),
  getSnapshotStatus: createInvoker("getSnapshotStatus"),
  excludeProject: createInvoker("excludeProject"),
  includeProject: createInvoker("includeProject"),
  deleteSavedFiles: createInvoker("deleteSavedFiles"),
  pairChat: createInvoker("pairChat"),
  confirmChatAccount: createInvoker("confirmChatAccount"),
  disconnectChat: createInvoker("disconnectChat"),
  describeRestrictionGaps: createInvoker("describeRestrictionGaps"),
  listAgents: createInvoker("listAgents"),
  planConnection: createInvoker("planConnection"),
  applyConnection: createInvoker("applyConnection"),
  onEvent: (listener) =>
    void ipcRenderer.on("notice", (_ipcEvent, event: MainProcessEvent) => listener(event)),
} satisfies Bridge);
