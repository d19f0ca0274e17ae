// What a card says about the copy of the files that its request destroys.
import type { CopyPlan } from "../../app/assessment/copy-plan.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../app/display/display-text.ts";
import { sanitizeText } from "../../app/display/sanitize.ts";
import type { CopyNotice } from "../../app/protocol/bridge.ts";
import { formatDuration } from "../../app/text/durations.ts";
import { raceTimeout } from "../support/delay.ts";
import type { AssessedRequest } from "./queue.ts";
import type { CopyProblem, SnapshotService } from "./snapshot-service.ts";

/** The free space is looked up only for a copy of this size. A smaller one that fails asks again. */
const MIN_CHECKED_BYTES = 1024 * 1024;
const USAGE_TIMEOUT_MS = 300;
const SEARCH_TIMEOUT_MS = 2000;
const LOSS_CODES: readonly string[] = ["unrecoverable", "git-discard", "delete"];

const PROBLEM_TEXTS: Record<Exclude<CopyProblem, "shred">, DisplayText> = {
  disabled: toDisplayText("No copy will be saved: that is turned off in Settings."),
  excluded: toDisplayText("No copy will be saved: Settings leave this project out."),
  "partly-excluded": toDisplayText("No complete copy will be saved: Settings leave out some of the files."),
  unavailable: toDisplayText("No copy can be saved: the store of saved files or its key cannot be opened."),
  "too-large": toDisplayText("No complete copy can be saved: the files exceed 256 MiB."),
  "too-many": toDisplayText("No complete copy can be saved: there are more than 20,000 files."),
  "store-full": toDisplayText("No complete copy can be saved: it exceeds the space that Settings allow."),
  "disk-full": toDisplayText("No complete copy can be saved: the disk is nearly full."),
  "git-directory": toDisplayText("No complete copy can be saved: git’s own history is never copied."),
  "staged-version": toDisplayText("No complete copy can be saved: a file’s staged version is not copied."),
  "unknown-targets": toDisplayText("No complete copy can be promised: not every target is known."),
  unreadable: toDisplayText("No complete copy can be saved: a file cannot be read."),
  changing: toDisplayText("No complete copy can be saved: a file keeps changing."),
  timeout: toDisplayText("No complete copy can be saved: it takes too long."),
};

/** Returns undefined if `pending` is not known to destroy anything that git cannot restore. */
export async function describeCopy(
  pending: AssessedRequest,
  snapshots: SnapshotService,
): Promise<CopyNotice | undefined> {
  const { request, facts } = pending;
  const plan = facts.copyPlan;
  const refuse = (text: DisplayText): CopyNotice => ({ text, isPromised: false });
  if (!plan) {
    const hasLoss = facts.findings.some(
      ({ code, severity }) => LOSS_CODES.includes(code) && severity !== "note",
    );
    if (!hasLoss || pending.isLoading || facts.project) return undefined;
    return refuse(
      request.remote
        ? toDisplayText("No copy will be saved: the files are on another machine.")
        : toDisplayText("No copy will be saved: the files could not be examined."),
    );
  }
  if (plan.obstacle === "shred") return refuse(await describeShred(plan, snapshots));
  if (plan.lostPaths.length === 0 && !plan.obstacle) return undefined;
  const problem = snapshots.findProblem(pending) ?? (await checkSpace(plan.byteCount, snapshots));
  if (problem && problem !== "shred") return refuse(PROBLEM_TEXTS[problem]);
  return { text: toDisplayText("A copy will be saved. History can restore it."), isPromised: true };
}

async function checkSpace(byteCount: number, snapshots: SnapshotService): Promise<CopyProblem | undefined> {
  if (byteCount < MIN_CHECKED_BYTES) return undefined;
  const query = snapshots.runJob("getUsage", snapshots.limits).catch(snapshots.logFailure);
  const usage = await raceTimeout(query, USAGE_TIMEOUT_MS);
  return usage && usage.availableBytes < byteCount ? usage.limitedBy : undefined;
}

async function describeShred(plan: CopyPlan, snapshots: SnapshotService): Promise<DisplayText> {
  const text = toDisplayText("No copy will be saved, since shred is meant to erase for good.");
  const search = snapshots
    .runJob("findLatestCopy", plan.shreddedPaths)
    .then((savedAt) => ({ savedAt }), snapshots.logFailure);
  const result = await raceTimeout(search, SEARCH_TIMEOUT_MS);
  if (result?.savedAt === undefined)
    return result && !plan.shredsUnknownFiles
      ? text
      : formatDisplayText`${text} Whether an earlier copy exists could not be checked.`;
  const age = sanitizeText(formatDuration(Date.now() - result.savedAt));
  return formatDisplayText`${text} An earlier copy exists, saved ${age} ago: “Delete saved files” in Settings removes it.`;
}
