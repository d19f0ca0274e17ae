import { homedir } from "node:os";
import { formatDisplayText } from "../../app/display/display-text.ts";
import type { ActionInputs } from "../../app/protocol/bridge-inputs.ts";
import type { ActionResults } from "../../app/protocol/bridge.ts";
import type { SnapshotRunner } from "../snapshots/model.ts";
import { History } from "../store/history.ts";
import { Rules } from "../store/rules.ts";
import { SettingsFile } from "../store/settings.ts";
import { Store } from "../store/store.ts";
import { TurnRecords } from "../store/turn-records.ts";
import { AgentFiles } from "./agent-files.ts";
import { AgentSessions } from "./agent-sessions.ts";
import { Alerts } from "./alerts.ts";
import { ApprovalService } from "./approval-service.ts";
import { AuditLog } from "./audit-log.ts";
import { CallTracker } from "./call-tracker.ts";
import { ChangeReader } from "./change-reader.ts";
import { Checkpoints } from "./checkpoints.ts";
import { tryCommand } from "./command-trial.ts";
import { EditorSessions } from "./editor-sessions.ts";
import { FinishReports } from "./finish-reports.ts";
import { HeldCalls } from "./held-calls.ts";
import type { JobRunner } from "./job-runner.ts";
import type { Logger } from "../support/logger.ts";
import { PolicyService } from "./policy-service.ts";
import { Queue, type ReadonlyQueue } from "./queue.ts";
import { ReleaseGate } from "./release-gate.ts";
import { RepositoryNames } from "./repository-names.ts";
import { RequestPipeline } from "./request-pipeline.ts";
import { type FrontEnd, ReviewSession } from "./review-session.ts";
import { RuleEditor } from "./rule-editor.ts";
import { SnapshotService } from "./snapshot-service.ts";
import { TurnLoader } from "./turn-loader.ts";
import { TurnMessages } from "./turn-messages.ts";
import { UnrecognizedPayloads } from "./unrecognized-payloads.ts";

/** The services that depend on neither Electron nor HTTP. Only a `ReviewSession` can answer a request. */
export interface Core {
  alerts: Alerts;
  queue: ReadonlyQueue;
  approvals: Omit<ApprovalService, "applyAnswer" | "applyRules">;
  createReviewSession: (frontEnd: FrontEnd) => ReviewSession;
  tryCommand: (input: ActionInputs["tryCommand"]) => Promise<ActionResults["tryCommand"]>;
  sessions: AgentSessions;
  turnMessages: TurnMessages;
  finishReports: FinishReports;
  turnLoader: TurnLoader;
  editorSessions: EditorSessions;
  heldCalls: HeldCalls;
  policy: PolicyService;
  ruleEditor: RuleEditor;
  snapshots: SnapshotService;
  changes: ChangeReader;
  store: Store;
  history: History;
  rules: Rules;
  settings: SettingsFile;
  logger: Logger;
  unrecognizedPayloads: UnrecognizedPayloads;
}

/** Each front end has its own. */
const MAX_QUEUE_LISTENERS = 20;
const EXPIRY_INTERVAL_MS = 60 * 60 * 1000;
/** The first expiry of snapshots may start a thread, which would slow the start-up. */
const SNAPSHOT_EXPIRY_DELAY_MS = 3000;

export function createCore(
  dataDirectory: string,
  runJob: JobRunner,
  runSnapshotJob: SnapshotRunner,
  logger: Logger,
): Core {
  const queue = new Queue().setMaxListeners(MAX_QUEUE_LISTENERS);
  const store = new Store(dataDirectory, logger.createScope("store"));
  const settings = new SettingsFile(dataDirectory);
  const repositoryNames = new RepositoryNames(homedir());
  const editorSessions = new EditorSessions(queue);
  const sessions = new AgentSessions(queue, repositoryNames, editorSessions);
  const history = new History(store, repositoryNames);
  const rules = new Rules(store);
  const pathContext = { home: homedir(), protectedPaths: [dataDirectory] };
  const policy = new PolicyService({
    store,
    home: pathContext.home,
    isSmartMode: () => settings.current.smartMode,
  });
  const snapshots = new SnapshotService({
    runJob: runSnapshotJob,
    settings,
    home: pathContext.home,
    logger: logger.createScope("snapshots"),
  });
  const agentFiles = new AgentFiles(store, snapshots.logFailure);
  const pipeline = new RequestPipeline({
    queue,
    policy,
    runJob,
    agentFiles,
    pathContext,
    logger: logger.createScope("analysis"),
  });
  const ruleEditor = new RuleEditor(store, policy, pipeline);
  const auditLog = new AuditLog(store, history, policy, settings);
  const turnRecords = new TurnRecords(store);
  const checkpoints = new Checkpoints({ snapshots, settings, turnRecords });
  const turnMessages = new TurnMessages();
  const calls = new CallTracker({ history, auditLog, turnRecords, checkpoints, agentFiles, turnMessages });
  const gate = new ReleaseGate({ policy, snapshots, calls, agentFiles });
  const approvals = new ApprovalService({
    queue,
    pipeline,
    policy,
    auditLog,
    gate,
    snapshots,
  });
  const alerts = new Alerts();
  const finishReports = new FinishReports({ sessions, calls, snapshots, turnRecords, settings });

  approvals.on("arrived", (request) => sessions.applyArrival(request));
  approvals.on("resolved", (pending, resolution) => sessions.applyResolution(pending, resolution));
  approvals.on("assessed", (assessed, isWatched) => calls.addCall(assessed, isWatched));
  approvals.on("assessed", ({ request }, isWatched) => isWatched && sessions.applyArrival(request));
  repositoryNames.on("changed", (directory) => history.addRepositoryLabel(directory));
  approvals.on("screened", (assessed, decision) => calls.applyScreening(assessed, decision));
  approvals.on("resolved", (pending, resolution) => calls.applyResolution(pending, resolution));
  approvals.on("reported", (report, remote) => calls.applyReport(report, remote));
  sessions.on("event", (event, remote, cwd) => calls.applyEvent(event, remote, cwd));
  sessions.on("event", (event, remote) => finishReports.applyEvent(event, remote));
  approvals.on("lateDenial", ({ rowId, arrivedAt, summary }) => {
    if (rowId !== undefined) history.correctLateDenial(rowId, arrivedAt);
    alerts.addAlert(
      formatDisplayText`Your denial came too late. This was already approved in ${summary.agent}'s terminal, and it ran: ${summary.headline}`,
    );
  });
  store.on("restored", (message) => alerts.addAlert(message));

  const deleteExpiredRecords = (): void => {
    rules.deleteExpiredSessionRules();
    void history.deleteExpired(settings.current.retentionDays);
    const oldestSnapshotTime = Date.now() - snapshots.limits.retentionMs;
    void history.deleteUnaskedBefore(oldestSnapshotTime);
    turnRecords.deleteBefore(oldestSnapshotTime);
  };
  deleteExpiredRecords();
  setInterval(deleteExpiredRecords, EXPIRY_INTERVAL_MS).unref();
  const deleteExpiredSnapshots = (): void =>
    void snapshots.runJob("deleteExpired", snapshots.limits).catch(snapshots.logFailure);
  setTimeout(deleteExpiredSnapshots, SNAPSHOT_EXPIRY_DELAY_MS).unref();
  setInterval(deleteExpiredSnapshots, EXPIRY_INTERVAL_MS).unref();
  approvals.setPaused(settings.current.paused);
  settings.on("changed", ({ paused, retentionDays, snapshotRetentionDays, snapshotMaxMegabytes }) => {
    if (paused !== undefined) approvals.setPaused(paused);
    if (paused !== undefined) calls.markPause();
    if ((retentionDays ?? snapshotRetentionDays) !== undefined) deleteExpiredRecords();
    if ((snapshotRetentionDays ?? snapshotMaxMegabytes) !== undefined) deleteExpiredSnapshots();
  });
  return {
    alerts,
    queue,
    approvals,
    createReviewSession: (frontEnd) =>
      new ReviewSession(frontEnd, { queue, approvals, policy, ruleEditor, pipeline, gate, snapshots }),
    tryCommand: (input) => tryCommand(pipeline, policy, input),
    sessions,
    turnMessages,
    finishReports,
    turnLoader: new TurnLoader({
      history,
      turnRecords,
      sessions,
      calls,
      checkpoints,
      snapshots,
      turnMessages,
      settings,
    }),
    editorSessions,
    heldCalls: new HeldCalls(),
    policy,
    ruleEditor,
    snapshots,
    changes: new ChangeReader(snapshots.runJob, runJob),
    store,
    history,
    rules,
    settings,
    logger,
    unrecognizedPayloads: new UnrecognizedPayloads(logger.createScope("hooks")),
  };
}
