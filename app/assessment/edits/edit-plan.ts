import { formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { FileChange } from "../../protocol/request.ts";
import type { RequestWorkspace } from "../../workspace/disk.ts";
import { adjustForClaudeCode } from "./claude-code-rules.ts";
import { applyCodexPatch } from "./codex-patch.ts";
import { createOpaqueContent, type FileContent } from "./file-content.ts";
import type { FileLocation } from "./file-location.ts";
import { readCellSource } from "./notebook-cell.ts";
import { PlannedFiles } from "./planned-files.ts";
import { applyReplace } from "./replace.ts";
import {
  type ApplyResult,
  createMismatch,
  createUncompared,
  type EditProblem,
  TIMEOUT_RESULT,
} from "./result.ts";
import { applyUnifiedPatch, isCreationPatch } from "./unified-patch.ts";

/** The effect of one or more changes on one file. */
export interface FileEdit {
  location: FileLocation;
  changes: FileChange[];
  before: FileContent;
  /** Undefined if the file is deleted, or if `problem` is set. */
  after?: string;
  /** The new content does not derive from `before`. */
  isOverwrite: boolean;
  destination?: FileLocation;
  /** The preceding edit moves a file onto this one. `changes` is empty. */
  isMoveTarget?: boolean;
  /** The number of matches of the replace-all changes. */
  matchCount?: number;
  /** `before` and `after` are the source of one notebook cell. */
  isCell?: boolean;
  /** If set, `changes` holds one change, which is displayed as it was sent. */
  problem?: EditProblem;
}

const LINK_CONTENT = createOpaqueContent(toDisplayText("is a symbolic link, and its target is kept"));

export function isDeletion({ changes, after, problem, isMoveTarget }: FileEdit): boolean {
  return problem ? changes[0]!.action === "delete" : after === undefined && !isMoveTarget;
}

/** Applies `changes` in order to an overlay of the disk, and returns the net effect on each. */
export function planEdits(
  workspace: RequestWorkspace,
  changes: readonly FileChange[],
  agent?: string,
): FileEdit[] {
  const { isExpired } = workspace.disk;
  const files = new PlannedFiles(workspace);
  const edits: FileEdit[] = [];
  const lastEdits = new Map<string | undefined, FileEdit>();
  for (const change of changes) {
    const location = files.locateFile(change.path);
    const path = change.action === "delete" ? location.entryPath : location.realPath;
    const before = path === location.realPath ? files.readContent(path) : LINK_CONTENT;
    const isAdjusted = agent === "claude-code" && before.kind === "text" && !isExpired();
    const literalChange = isAdjusted ? adjustForClaudeCode(before.text, change) : change;
    const edit = { ...applyChange(literalChange, location, before, isExpired), changes: [change] };
    const movedTo = change.action === "patch" ? change.movedTo : undefined;
    const replacedFile = movedTo === undefined ? undefined : planMove(files, edit, files.locateFile(movedTo));
    if (!edit.problem && !edit.isCell) {
      files.writeContent(edit.destination ? edit.destination.realPath : path, edit.after);
      if (edit.destination) files.writeContent(location.entryPath, undefined);
    }

    const lastEdit = lastEdits.get(path);
    if (lastEdit && path !== undefined && canMerge(lastEdit, edit)) mergeEdit(lastEdit, edit);
    else {
      if (lastEdit && !edit.problem && before.kind === "text") files.deductLength(before.text.length);
      edits.push(edit);
      lastEdits.set(path, edit);
    }
    if (replacedFile) edits.push(replacedFile);
    if (edit.destination) lastEdits.delete(edit.destination.realPath);
  }
  return edits;
}

/** Makes `edit` a move to `destination`. Returns the edit for the file that this replaces, if there is one. */
function planMove(files: PlannedFiles, edit: FileEdit, destination: FileLocation): FileEdit | undefined {
  // Codex writes the destination and then removes the source, even if they are the same file.
  if (!edit.problem && destination.realPath === edit.location.entryPath) {
    edit.after = undefined;
    return undefined;
  }
  edit.destination = destination;
  const before = files.readContent(destination.realPath);
  if (before.kind === "missing" || destination.realPath === edit.location.realPath) return undefined;
  return { location: destination, changes: [], before, isOverwrite: true, isMoveTarget: true };
}

function canMerge(earlier: FileEdit, later: FileEdit): boolean {
  const isPlain = ({ problem, destination, isCell, before }: FileEdit): boolean =>
    !problem && !destination && !isCell && before !== LINK_CONTENT;
  return (
    isPlain(earlier) &&
    isPlain(later) &&
    later.after !== undefined &&
    earlier.location.path === later.location.path
  );
}

function mergeEdit(earlier: FileEdit, later: FileEdit): void {
  earlier.isOverwrite ||= later.isOverwrite || earlier.after === undefined;
  earlier.after = later.after;
  earlier.changes.push(...later.changes);
  if (later.matchCount !== undefined) earlier.matchCount = (earlier.matchCount ?? 0) + later.matchCount;
}

function applyChange(
  change: FileChange,
  location: FileLocation,
  before: FileContent,
  isExpired: () => boolean,
): FileEdit {
  const isOverwrite =
    change.action === "write" ||
    (change.action === "patch" && !!change.isUnified && isCreationPatch(change.lines));
  const edit: FileEdit = { location, changes: [change], before, isOverwrite };
  if (change.action === "write") return { ...edit, after: change.content };
  const createsFile = isOverwrite || (change.action === "replace" && change.before === "");
  if (before.kind === "missing" && !createsFile)
    return { ...edit, ...createMismatch(toDisplayText("the file does not exist")) };
  if (change.action === "delete") return edit;
  if (before.kind === "opaque" && !isOverwrite)
    return { ...edit, ...createUncompared(formatDisplayText`the file ${before.description}`) };

  const text = before.kind === "text" ? before.text : "";
  if (change.action === "patch" && change.cell) {
    const source = change.cell.isInserted ? "" : readCellSource(text, change.cell.id);
    if (source === undefined)
      return { ...edit, ...createUncompared(toDisplayText("the cell was not found")) };
    const after = change.lines.slice(1).replaceAll("\n+", "\n");
    return { ...edit, before: { kind: "text", text: source }, after, isCell: true };
  }
  const result: ApplyResult = isExpired()
    ? TIMEOUT_RESULT
    : change.action === "replace"
      ? applyReplace(text, change)
      : (change.isUnified ? applyUnifiedPatch : applyCodexPatch)(text, change.lines, isExpired);
  if ("problem" in result) return { ...edit, ...result };
  const isReplaceAll = change.action === "replace" && change.replaceAll;
  return { ...edit, after: result.text, matchCount: isReplaceAll ? result.matchCount : undefined };
}
