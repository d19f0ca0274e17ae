import * as z from "zod/mini";
import { CHAT_PLATFORM_IDS } from "./chat.ts";
import { MAX_OPTION_COUNT, MAX_QUESTION_COUNT } from "./limits.ts";

const id = z.string().check(z.maxLength(64));
const lineSchema = z.string().check(z.maxLength(4000));
const platform = z.enum(CHAT_PLATFORM_IDS);
const token = z.string().check(z.regex(/^[\w.:-]{1,400}$/));
const noInputSchema = z.undefined();

const settingsSchema = z.strictObject({
  smartMode: z.boolean(),
  paused: z.boolean(),
  notificationOnly: z.boolean(),
  notifyWhenFinished: z.boolean(),
  sound: z.boolean(),
  startAtLogin: z.boolean(),
  /** An Electron accelerator, or empty for none. */
  shortcut: z.string().check(z.regex(/^[!-~]{0,60}$/)),
  /** 0 disables the deletion of expired history. */
  retentionDays: z.int().check(z.gte(0), z.lte(36_500)),
  /** False keeps the entry of an unasked call only if it has saved files. */
  recordUnaskedCalls: z.boolean(),
  /** How long a request waits at the desktop before it is posted to a chat. */
  chatDelaySeconds: z.number().check(z.gte(0), z.lte(86_400)),
  theme: z.enum(["system", "light", "dark"]),
  snapshots: z.boolean(),
  snapshotRetentionDays: z.number().check(z.gt(0), z.lte(36_500)),
  snapshotMaxMegabytes: z.number().check(z.gt(0), z.lte(2 ** 30)),
  /** The absolute paths of the directories of which no copy is saved. */
  snapshotExcludedProjects: z.array(lineSchema).check(z.maxLength(1000)),
});

export const settingsChangeSchema = z.partial(settingsSchema);

const resolutionStatusSchema = z.enum([
  "allowed",
  "denied",
  "handed-back",
  "timed-out",
  "withdrawn",
  "in-terminal",
  "unasked",
  "restored",
  "interrupted",
]);

const historyFilterSchema = z.strictObject({
  search: z.optional(lineSchema),
  agent: z.optional(lineSchema),
  folder: z.optional(lineSchema),
  repository: z.optional(lineSchema),
  session: z.optional(lineSchema),
  ending: z.optional(resolutionStatusSchema),
  /** False selects the ending `unasked`, and true every other. */
  isAsked: z.optional(z.boolean()),
  /** The lowest risk to include. */
  risk: z.optional(z.enum(["caution", "danger"])),
  /** The earliest arrival to include, in milliseconds since 1970. */
  since: z.optional(z.int()),
});

const scopeChoiceShape = {
  scopeKind: z.enum(["repository", "directory", "everywhere"]),
  /** `most` is every local agent but those whose own deny rules an allow would outrank. */
  agents: z.enum(["one", "most", "all"]),
  sessionOnly: z.boolean(),
  /** The rule also covers a request that may leave Codex's sandbox. By default, only a rule for Codex alone does. */
  leavesSandbox: z.optional(z.boolean()),
};

const restrictionShape = {
  effect: z.enum(["deny", "ask"]),
  kind: z.enum(["command", "path", "tool"]),
  text: z.string().check(z.maxLength(400)),
  reason: z.string().check(z.maxLength(400)),
};

const answerSchema = z.strictObject({
  optionIndexes: z.array(z.int()).check(z.maxLength(MAX_OPTION_COUNT)),
  text: z.optional(lineSchema),
});

/** The input schema of each IPC action. The main process rejects any other input. */
export const actionInputSchemas = {
  start: noInputSchema,
  open: z.strictObject({ id, reveal: z.boolean() }),
  readBlock: z.strictObject({ id, index: z.int() }),
  readFoldedBlock: z.strictObject({ id, index: z.int() }),
  allow: z.strictObject({
    id,
    acknowledged: z.boolean(),
    rule: z.optional(z.strictObject({ type: z.enum(["exact", "similar"]), ...scopeChoiceShape })),
  }),
  answerQuestions: z.strictObject({
    id,
    acknowledged: z.boolean(),
    answers: z.array(answerSchema).check(z.maxLength(MAX_QUESTION_COUNT)),
  }),
  approvePlan: z.strictObject({ id, acknowledged: z.boolean(), acceptsEdits: z.boolean() }),
  deny: z.strictObject({ id, reason: lineSchema, stopsTurn: z.optional(z.boolean()) }),
  handBack: z.strictObject({ id }),
  allowMatching: noInputSchema,
  /** With `ifEmpty`, the window is hidden only if the main process's queue is empty. */
  hide: z.strictObject({ ifEmpty: z.boolean() }),
  queueSamples: noInputSchema,
  canShowTerminal: z.strictObject({ sessionId: id }),
  showTerminal: z.strictObject({ sessionId: id }),
  listRules: noInputSchema,
  getRuleOffer: z.strictObject({ id }),
  /** Saves a deny or always-ask rule. It replaces the rule `ruleId`, or is for the project of the request `requestId`. */
  saveRestriction: z.strictObject({
    ...restrictionShape,
    ruleId: z.optional(z.int()),
    requestId: z.optional(id),
  }),
  listRuleScopes: z.strictObject({ id: z.int() }),
  changeRuleScope: z.strictObject({
    id: z.int(),
    index: z.int(),
    leavesSandbox: scopeChoiceShape.leavesSandbox,
  }),
  revokeRules: z.strictObject({ ids: z.array(z.int()).check(z.maxLength(100_000)) }),
  tryCommand: z.strictObject({ command: lineSchema, directory: lineSchema, agent: lineSchema }),
  answerSuggestion: z.strictObject({ id: z.int(), accept: z.boolean() }),
  searchHistory: z.strictObject({ filter: historyFilterSchema, before: z.optional(z.int()) }),
  listHistoryFilters: noInputSchema,
  exportHistory: historyFilterSchema,
  clearHistory: noInputSchema,
  listSavedFiles: z.strictObject({ entryId: z.int() }),
  /** `fileIndex` limits the preview to one of the files that `listSavedFiles` has returned. */
  previewRestore: z.strictObject({ entryId: z.int(), fileIndex: z.optional(z.int()) }),
  applyRestore: z.strictObject({
    previewId: z.int(),
    indexes: z.array(z.int()).check(z.maxLength(1_000_000)),
  }),
  /** The turn `turnId`, or else the last one of the live session `sessionId` or of the hashed `session`. */
  openTurnReview: z.strictObject({
    turnId: z.optional(id),
    sessionId: z.optional(id),
    session: z.optional(lineSchema),
    isWholeSession: z.optional(z.boolean()),
  }),
  summarizeTurnFiles: z.strictObject({ reviewId: z.int() }),
  openFileDiff: z.strictObject({ reviewId: z.int(), fileIndex: z.int() }),
  readDiffBlock: z.strictObject({
    reviewId: z.int(),
    fileIndex: z.int(),
    index: z.int(),
    isFolded: z.boolean(),
  }),
  previewTurnRestore: z.strictObject({ reviewId: z.int(), fileIndex: z.optional(z.int()) }),
  replaceStore: noInputSchema,
  dismissAlert: z.strictObject({ alertId: z.int() }),
  changeSettings: settingsChangeSchema,
  getSnapshotStatus: noInputSchema,
  excludeProject: z.strictObject({ path: lineSchema }),
  /** `index` is that of one of the `excludedProjects`. */
  includeProject: z.strictObject({ index: z.int() }),
  deleteSavedFiles: noInputSchema,
  pairChat: z.strictObject({ platform, botToken: token, appToken: z.optional(token) }),
  confirmChatAccount: z.strictObject({ platform }),
  disconnectChat: z.strictObject({ platform }),
  describeRestrictionGaps: noInputSchema,
  listAgents: noInputSchema,
  planConnection: z.strictObject({
    id,
    connect: z.boolean(),
    choices: z.strictObject({ watch: z.optional(z.boolean()), all: z.optional(z.boolean()) }),
  }),
  applyConnection: noInputSchema,
};

export type ActionInputs = {
  [Name in keyof typeof actionInputSchemas]: z.infer<(typeof actionInputSchemas)[Name]>;
};
export type Settings = z.infer<typeof settingsSchema>;
export type ResolutionStatus = z.infer<typeof resolutionStatusSchema>;
export type HistoryFilter = z.infer<typeof historyFilterSchema>;
export type ScopeChoice = z.infer<z.ZodMiniObject<typeof scopeChoiceShape>>;
export type RestrictionInput = z.infer<z.ZodMiniObject<typeof restrictionShape>>;
export type RestrictionKind = RestrictionInput["kind"];
export type RuleEffect = "allow" | RestrictionInput["effect"];
