import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import type { ApprovalRequest, RawText } from "../../../app/protocol/request.ts";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";
import { type Core, createCore } from "../../../main/core/core.ts";
import { executeJob } from "../../../main/core/jobs.ts";
import { waitForDelay } from "../../../main/support/delay.ts";
import { openSnapshotRunner } from "./snapshot-fixture.ts";

export function createMemoryLogger() {
  const logEntries: string[] = [];
  const createScope = (scope: string) => {
    const appendEntry = (message: string) => void logEntries.push(`[${scope}] ${message}`);
    return { warn: appendEntry, error: appendEntry };
  };
  return { logger: { createScope }, logEntries };
}

export function createTemporaryDirectory() {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), "ps-")));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

/** Its clock stands still, so that no decision depends on the load of the machine. */
const openUntimedDisk = () => openLocalDisk(Infinity, () => 0);

const runInlineJob = async (job) => executeJob(job, openUntimedDisk);

/** The real core, with its jobs executed on the current thread. */
export function openCore(
  home = createTemporaryDirectory(),
  runJob = runInlineJob,
  runSnapshotJob = openSnapshotRunner(join(home, "data")),
) {
  const data = join(home, "data");
  const project = join(home, "shop");
  for (const directory of [data, project]) mkdirSync(directory, { recursive: true });
  const { logger, logEntries } = createMemoryLogger();
  const core = createCore(data, runJob, runSnapshotJob, logger);
  onTestFinished(() => core.store.close());
  const request = (text: RawText, overrides: Partial<ApprovalRequest> = {}) => ({
    subject: { kind: "shell" as const, text },
    agent: "tester",
    cwd: project,
    ...overrides,
  });
  return { ...core, home, data, project, request, logEntries, hasInlineJobs: runJob === runInlineJob };
}

/** Submits a request, and returns its entry if it waits. A test with its own `runJob` may still be holding its job. */
export async function submitRequest(
  { approvals, queue, hasInlineJobs }: Core & { hasInlineJobs?: boolean },
  request: ApprovalRequest,
) {
  const disconnect = new AbortController();
  const outcome = approvals.submitRequest(request, disconnect.signal);
  const findEntry = () => queue.listRequests().find((entry) => entry.request === request);
  const waitForOutcome = () => Promise.race([Promise.allSettled([outcome]), waitForDelay()]);
  await new Promise(setImmediate);
  if (hasInlineJobs) while (!findEntry() && !(await waitForOutcome()));
  return {
    outcome,
    entry: findEntry(),
    withdraw: () => disconnect.abort(),
  };
}

export async function isAllowedUnasked(core: Core, request: ApprovalRequest) {
  const { outcome, withdraw } = await submitRequest(core, request);
  withdraw();
  return (await outcome).decision === "allow";
}

/** Saves a rule for `request` in its default scope, changed by `scope`. `widest` is `similar` if that is offered. */
export async function saveRule(
  core: Core,
  request: ApprovalRequest,
  type: "exact" | "similar" | "widest",
  scope = {},
) {
  const { entry, withdraw } = await submitRequest(core, request);
  const proposal = entry && (await core.ruleEditor.buildProposal(entry));
  const widestType = proposal?.offer.similar ? "similar" : "exact";
  const choice = { ...proposal?.offer.defaultScope, ...scope, type: type === "widest" ? widestType : type };
  const isSaved = proposal !== undefined && core.ruleEditor.saveRule(entry, proposal, choice);
  withdraw();
  return isSaved;
}
