// Derives findings from operations, and revises those that the text alone gave.
import { sortBySeverity } from "../../findings/codes.ts";
import { attachSpan, createFinding, type Finding, limitFindings } from "../../findings/finding.ts";
import { type FileOperation, listFiles, listLostFiles, type Loss, type Operation } from "../operations.ts";
import { listNames } from "./statement-parts.ts";
import { listChangedNames, listLostNames, type PathFormatter } from "./statements.ts";

const MAX_FINDING_NAMES = 3;

/** Returns `textFindings` with what `operations`, which come from the same text, prove about them and add. */
export function applyOperations(
  textFindings: Finding[],
  operations: Operation[],
  formatPath: PathFormatter,
): Finding[] {
  const findings = operations.flatMap((operation) =>
    findRisks(operation, formatPath).map((finding) => attachSpan(finding, operation.source)),
  );
  const operationsByStart = Map.groupBy(operations, ({ source }) => source.start);
  const revised = textFindings.flatMap((finding) => {
    const related = finding.isOverflow ? [] : (operationsByStart.get(finding.start) ?? []);
    if (finding.type !== "discards-changes")
      return reviseDeletion(
        finding,
        related.flatMap((operation) =>
          operation.type === "file" && operation.access !== "read" && operation.source.end === finding.end
            ? operation
            : [],
        ),
      );
    // A finding that names the discarded files replaces the general one, which has the same code.
    const isSuperseded = findings.some(
      ({ type, start }) => type === "discards-file-changes" && start === finding.start,
    );
    const isSaved =
      related.length > 0 &&
      related.every((operation) => operation.type === "discard" && operation.isFullySaved);
    return isSuperseded || isSaved ? [] : finding;
  });
  return sortBySeverity([...revised, ...limitFindings(findings)]);
}

function findRisks(operation: Operation, formatPath: PathFormatter): Finding[] {
  const risksWork = operation.uncertainties.some((uncertainty) => uncertainty.risksWork);
  if (operation.type === "link") {
    const isChange = operation.access !== "read" && operation.access !== "mention";
    return operation.realPath === undefined && isChange
      ? [
          createFinding("unresolved-target", {
            subject: formatPath(operation.path),
            operation: operation.access,
          }),
        ]
      : operation.findings;
  }
  if (operation.type === "unchecked") return operation.isRisky ? [createFinding("unchecked-targets")] : [];
  if (operation.type === "file") return findFileRisks(operation, risksWork, formatPath);
  if (operation.type !== "discard") return [];
  const { action, loss } = operation;
  if (action !== "reset" && action !== "remove")
    return loss
      ? findLossRisks(
          loss,
          action === "switch" ? "overwrite" : "delete",
          "untracked files",
          risksWork,
          formatPath,
        )
      : [];
  const hasForeignChanges = loss && listLostFiles(loss).length + listFiles(loss, "empty").length > 0;
  if (hasForeignChanges)
    return [createFinding("discards-file-changes", getNameFields(listChangedNames(loss, formatPath)))];
  return !loss || risksWork || isUnchecked(loss) ? [createFinding("discards-unchecked-changes")] : [];
}

function findFileRisks(operation: FileOperation, risksWork: boolean, formatPath: PathFormatter): Finding[] {
  const { access, subject, loss, paths, isDiffShown } = operation;
  if (access !== "delete" && access !== "overwrite") return [];
  // Like `xargs rm`, `rm $(…)` deletes a list of files that the text does not show.
  if (!loss)
    return access === "delete" && paths.length === 0 && operation.isComputedList
      ? [createFinding("unchecked-loss", { subject, operation: access })]
      : [];
  if (isDiffShown && access === "overwrite" && listFiles(loss, "modified").length > 0) return [];
  return findLossRisks(loss, access, subject, risksWork, formatPath);
}

function findLossRisks(
  loss: Loss,
  access: "delete" | "overwrite",
  subject: string,
  risksWork: boolean,
  formatPath: PathFormatter,
): Finding[] {
  const names = [...loss.gitDirectories.map(formatPath), ...listLostNames(loss, formatPath)];
  const type =
    access === "overwrite"
      ? "overwrites-unrecoverable"
      : loss.isComplete
        ? "deletes-unrecoverable"
        : "deletes-many-unrecoverable";
  if (names.length > 0) return [createFinding(type, getNameFields(names))];
  return risksWork || isUnchecked(loss)
    ? [createFinding("unchecked-loss", { subject, operation: access === "delete" ? "delete" : "write" })]
    : [];
}

function isUnchecked(loss: Loss): boolean {
  return !loss.isComplete || listFiles(loss, "unknown").length > 0;
}

/** One word can be the target of several operations, and what lowers its finding must hold for all of them. */
function reviseDeletion(finding: Finding, operations: FileOperation[]): Finding | [] {
  const { type, subject, start, end } = finding;
  const isDeletion =
    type === "deletes-directory" || type === "deletes-glob" || type === "deletes-search-results";
  if (operations.length === 0 || (!isDeletion && type !== "empties-file")) return finding;
  if (operations.every(({ exemption }) => exemption)) {
    const isProved = operations.every(({ certainty }) => certainty !== "unknown");
    return isDeletion
      ? createFinding(isProved ? "deletes-exempt" : "deletes-file", { subject, start, end })
      : [];
  }
  const kinds = operations.map(({ targetKind }) => targetKind);
  if (type !== "deletes-directory" || kinds.includes(undefined) || kinds.every((kind) => kind === "absent"))
    return finding;
  const fileType = operations.some(({ isGlob }) => isGlob)
    ? "deletes-glob"
    : kinds.includes("link")
      ? "deletes-link"
      : "deletes-file";
  return createFinding(fileType, { subject, start, end });
}

function getNameFields(names: readonly string[]): Pick<Finding, "count" | "detail"> {
  const parts = listNames(names, MAX_FINDING_NAMES);
  return {
    count: names.length,
    detail: parts.map((part) => (typeof part === "string" ? part : part.name)).join(""),
  };
}
