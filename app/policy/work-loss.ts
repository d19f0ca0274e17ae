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

/**
 * `work`: uncommitted work, an unpushed commit, a stash or an ignored file is lost. `unchecked`: the targets are not
 * known. `shred`: files are erased for good, whichever they are.
 */
export type WorkLoss = "work" | "unchecked" | "shred";

/** Whether an edit rule covers each path of `operation`. */
export type EditTest = (operation: Readonly<FileOperation>) => boolean;

const UNCOMMITTED_CATEGORIES: FileCategory[] = ["untracked", "ignored", "unversioned"];

/** Of the losses that `facts` have, `shred` takes precedence over `unchecked`, and that over `work`. */
export function findWorkLoss(facts: AssessmentFacts, isEdit: EditTest = () => false): WorkLoss | undefined {
  if (facts.findings.some(({ type }) => type === "shreds-files")) return "shred";
  // Without the disk, git's commands have no operations.
  if (!facts.reads && facts.findings.some(({ code }) => code === "git-discard")) return "unchecked";
  const losses = facts.operations.map((operation) => findOperationLoss(operation, isEdit));
  return losses.includes("unchecked") ? "unchecked" : losses.find((loss) => loss !== undefined);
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
  return loss.hasSessionWork && !isEdit ? "work" : classifyLoss(operation, loss, ["modified"]);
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
