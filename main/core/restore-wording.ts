// Turns saved files and restores into display text.
import type { RemovedRef } from "../../app/assessment/copy-plan.ts";
import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import { escapeLineBreaks, sanitizeText } from "../../app/display/sanitize.ts";
import type { RemovedRefView, RestoreProblem } from "../../app/protocol/restore.ts";
import { toRelativePath } from "../../app/text/paths.ts";
import { quoteShellWord } from "../../app/text/quoting.ts";
import { formatFileMode, formatLabel } from "../../app/view/labels.ts";
import type { SkipReason } from "../snapshots/model.ts";
import type { RestoreItem } from "../snapshots/restore-model.ts";

const MAX_RECORDED_NAMES = 20;
const MAX_RECORDED_NAME_LENGTH = 200;
const COMMIT_ID_PATTERN = /^(?:[\da-f]{40}|[\da-f]{64})$/;
/** What `git branch` or `git tag` refuses as a name. See git-check-ref-format(1). */
const INVALID_REF_PATTERN = /^(?:HEAD|@|)$|^[-./]|[\0- ~^:?*[\\\x7f]|\.\.|@\{|\/[./]|\.lock(?:\/|$)|[./]$/;

export const PROBLEM_TEXTS: Record<RestoreProblem, DisplayText> = {
  expired: toDisplayText("The copy has expired or was deleted."),
  damaged: toDisplayText("The copy is damaged."),
  "lost-key": toDisplayText("The key of the saved files is locked or lost."),
  "not-in-git": toDisplayText("It was left to git, which no longer has it."),
  "link-in-path": toDisplayText("A directory above it is now a link, which is not followed."),
  obstructed: toDisplayText("Something else is in the way."),
  protected: toDisplayText("A restore never writes to git’s or Plainsight’s own files."),
  changed: toDisplayText("It changed after the preview, so it was left alone."),
  unsaved: toDisplayText("What is there now could not be saved first, so it was left alone."),
  "copies-disabled": toDisplayText("What is there now cannot be saved first: copies are turned off."),
  "disk-full": toDisplayText("The disk is full."),
  "no-permission": toDisplayText("Permission was denied."),
  "io-error": toDisplayText("The file system reported an error."),
};

export const SKIP_TEXTS: Record<SkipReason, DisplayText> = {
  "too-large": toDisplayText("Not saved: it exceeded the size limit."),
  "too-many": toDisplayText("Not saved: there were too many files."),
  "store-full": toDisplayText("Not saved: the space that Settings allow was used up."),
  "disk-full": toDisplayText("Not saved: the disk was nearly full."),
  unreadable: toDisplayText("Not saved: it could not be read."),
  changing: toDisplayText("Not saved: it kept changing."),
  timeout: toDisplayText("Not saved: it took too long."),
  "git-directory": toDisplayText("Not saved: git’s own history is never copied."),
  unavailable: toDisplayText("Not saved: the store or its key could not be opened."),
};

/** A name is a target, so it is never masked or cut. */
export function formatName(name: string): DisplayText {
  return escapeLineBreaks(sanitizeText(name));
}

export function formatPath(path: string, root: string, isDirectory = false): DisplayText {
  return formatName(`${toRelativePath(path, root)}${isDirectory ? "/" : ""}`);
}

export function formatItemName({ path, entry, state }: RestoreItem, root: string): DisplayText {
  return formatPath(path, root, (entry.type === "absent" ? state : entry).type === "directory");
}

export function describeItem({ action, entry, state, displaced }: RestoreItem): DisplayText {
  if (action === "create")
    return entry.type === "link" ? toDisplayText("Recreate the link") : toDisplayText("Recreate");
  if (action === "remove") return toDisplayText("Remove");
  if (action === "mode" && "mode" in entry)
    return formatDisplayText`Change the mode from ${formatFileMode(state.mode)} to ${formatFileMode(entry.mode & 0o1777)}`;
  if (state.type === entry.type) return toDisplayText("Replace");
  const content =
    displaced.length > 0 ? formatDisplayText` and its content (${displaced.length})` : toDisplayText("");
  return formatDisplayText`Replace a ${toDisplayText(state.type)}${content} with a ${toDisplayText(entry.type)}`;
}

/** Returns the text of a restore's history entry. */
export function describeRestore(
  items: readonly RestoreItem[],
  root: string,
  isFinished: boolean,
): DisplayText {
  const describeGroup = (verb: DisplayText, isRemoval: boolean): DisplayText[] => {
    const group = items.filter(({ action }) => (action === "remove") === isRemoval);
    if (group.length === 0) return [];
    const names = group
      .slice(0, MAX_RECORDED_NAMES)
      .map(({ path }) => formatLabel(toRelativePath(path, root), MAX_RECORDED_NAME_LENGTH));
    if (group.length > names.length) names.push(formatDisplayText`and ${group.length - names.length} more`);
    const noun = toDisplayText(group.length === 1 ? "file" : "files");
    return [formatDisplayText`${verb} ${group.length} ${noun}: ${joinDisplayText(names, ", ")}`];
  };
  const lines = [
    ...describeGroup(toDisplayText(isFinished ? "Restored" : "Started to restore"), false),
    ...describeGroup(toDisplayText(isFinished ? "Removed" : "Started to remove"), true),
  ];
  return lines.length > 0 ? joinDisplayText(lines, "\n") : toDisplayText("No file could be restored");
}

/** The command is copied from its display, so it has only words that are displayed as they are. */
export function describeRemovedRefs(refs: readonly RemovedRef[]): RemovedRefView[] {
  return refs
    .filter(({ commitId }) => COMMIT_ID_PATTERN.test(commitId))
    .map(({ kind, name, commitId, root }) => {
      const isUsable =
        redactLine(name) === name && (kind === "stash" ? name !== "" : !INVALID_REF_PATTERN.test(name));
      const newName = isUsable ? name : `restored-${commitId.slice(0, 8)}`;
      const words = [
        "git",
        ...(formatName(root) === root ? ["-C", root] : []),
        ...(kind === "stash" ? ["stash", "store", "-m"] : [kind]),
        newName,
        commitId,
      ];
      return {
        kind,
        name: redactLine(name),
        commitId: sanitizeText(commitId),
        command: joinDisplayText(words.map(formatWord), " "),
      };
    });
}

/** Single quotes alone are used, since a backslash may be displayed as an escape. */
function formatWord(word: string): DisplayText {
  return formatName(quoteShellWord(word).replaceAll(`'\\''`, `'"'"'`));
}
