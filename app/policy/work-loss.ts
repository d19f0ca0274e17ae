// The losses that no allow rule covers.
import type { AssessmentFacts } from "../assessment/assessment.ts";
import {
  type FileCategory,
  type FileOperation,
  hasUncheckedTargets,
  listFiles,
  type Loss,
  type Operation,
} from "../assessment/operations.ts";
import type { InvocationFact } from "../protocol/request-facts.ts";

/**
 * `shred`: files are erased for good, whichever they are. `unchecked`: the targets are not known. `work`: uncommitted
 * work, an unpushed commit, a stash or an ignored file is lost. `ignored-directory`: only the files of ignored
 * directories that the request names are lost.
 */
const WORK_LOSSES = ["shred", "unchecked", "work", "ignored-directory"] as const;
export type WorkLoss = (typeof WORK_LOSSES)[number];

/** Whether an edit rule covers each path of `operation`. */
export type EditTest = (operation: Readonly<FileOperation>) => boolean;

const UNCOMMITTED_CATEGORIES: FileCategory[] = ["untracked", "ignored", "unversioned"];

/** Returns the first of `WORK_LOSSES` that `facts` have. */
export function findWorkLoss(facts: AssessmentFacts, isEdit: EditTest = () => false): WorkLoss | undefined {
  if (facts.findings.some(({ type }) => type === "shreds-files")) return "shred";
  if (facts.findings.some(({ type }) => type === "overwrites-project")) return "unchecked";
  // Without the disk, git's commands have no operations.
  if (!facts.reads && facts.findings.some(({ code }) => code === "git-discard")) return "unchecked";
  if (facts.invocations.some(reversesPatch) || facts.invocations.some(forcesCompression)) return "unchecked";
  const losses = facts.operations.map((operation) => findOperationLoss(operation, isEdit));
  return WORK_LOSSES.find((loss) => losses.includes(loss));
}

/** Whether `operation` deletes an ignored directory that the request's own text names. */
export function deletesIgnoredDirectory(operation: Readonly<Operation>): boolean {
  return operation.type === "file" && operation.isIgnoredDirectory === true && !operation.source.step;
}

/** A patch that is applied in reverse removes the lines that it adds, which may be uncommitted work. */
function reversesPatch({ program, args }: InvocationFact): boolean {
  const appliesPatch = program === "patch" || (program === "git" && hasArgument(args, /^apply$/));
  return (
    appliesPatch &&
    hasArgument(args, /^(?:-[a-zA-Z\d]*R|--rev)/) &&
    !hasArgument(args, /^--(?:check|cached|dry-run)$/)
  );
}

/** With `--force`, a compressor replaces an output file whose name it derives from its input. */
function forcesCompression({ program, args }: InvocationFact): boolean {
  return (
    /^(?:g(?:un)?zip|b(?:un)?zip2|(?:un)?(?:xz|lzma|zstd|lz4|pigz|compress)|brotli)$/.test(program) &&
    hasArgument(args, /^(?:-[a-zA-Z\d]*f|--fo)/) &&
    !hasArgument(args, /^(?:-[dfkqv\d]*c[dfkqv\d]*|--stdout)$/)
  );
}

function hasArgument(args: InvocationFact["args"], pattern: RegExp): boolean {
  return args.some(({ text }) => pattern.test(text));
}

function findOperationLoss(operation: Readonly<Operation>, isEdit: EditTest): WorkLoss | undefined {
  switch (operation.type) {
    case "link":
    case "push":
    case "stage":
      return undefined;
    case "unchecked":
      return hasUncheckedTargets(operation) ? "unchecked" : undefined;
    case "stash-drop":
      return operation.droppedCount > 0 ? "work" : operation.certainty === "exact" ? undefined : "unchecked";
    case "discard": {
      const { loss, action } = operation;
      if (!loss) return "unchecked";
      if (loss.hasSessionWork || operation.mayDropCommits) return "work";
      // A reset lists only changed files, so an empty one has lost its content.
      const emptied: FileCategory[] = action === "reset" || action === "remove" ? ["empty"] : [];
      return classifyLoss(operation, loss, ["modified", ...emptied]);
    }
    case "file":
      return findFileLoss(operation, isEdit(operation));
  }
}

function findFileLoss(operation: Readonly<FileOperation>, isEdit: boolean): WorkLoss | undefined {
  const { access, loss, certainty, isSearch, source } = operation;
  if (access === "read" || (access === "write" && (isEdit || !loss))) return undefined;
  if (!loss) {
    // A script that writes its output to a computed path is merely opaque.
    const isOutput = access === "overwrite" && (isEdit || source.step !== undefined);
    return isSearch || (certainty === "unknown" && !isOutput) ? "unchecked" : undefined;
  }
  if (access === "overwrite") return classifyLoss(operation, loss, isEdit ? [] : ["modified"]);
  if (loss.hasSessionWork && !isEdit) return "work";
  const workLoss = classifyLoss(operation, loss, ["modified"]);
  const isOnlyIgnored =
    deletesIgnoredDirectory(operation) &&
    certainty === "exact" &&
    loss.gitDirectories.length + listFiles(loss, "modified", "untracked", "unversioned", "unknown").length ===
      0;
  return workLoss === "work" && isOnlyIgnored ? "ignored-directory" : workLoss;
}

/** `categories` count as work, beside `UNCOMMITTED_CATEGORIES`. */
function classifyLoss(
  operation: Readonly<Operation>,
  loss: Loss,
  categories: FileCategory[],
): WorkLoss | undefined {
  if (listFiles(loss, ...UNCOMMITTED_CATEGORIES, ...categories).length + loss.gitDirectories.length > 0)
    return "work";
  return hasUncheckedTargets(operation) || listFiles(loss, "unknown").length > 0 ? "unchecked" : undefined;
}
