import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../../display/display-text.ts";
import { redactForStorage } from "../../inspect/storage.ts";
import type { FileChange } from "../../protocol/request.ts";

/** Returns a one-line summary such as `Delete a.ts, b.ts · Edit c.ts`, with the most destructive operation first. */
export function describeChanges(changes: FileChange[], cwd: string): DisplayText {
  const formatPath = (path: string): DisplayText =>
    redactForStorage(cwd && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path);
  const targets = {
    Delete: new Set<DisplayText>(),
    Move: new Set<DisplayText>(),
    Write: new Set<DisplayText>(),
    Edit: new Set<DisplayText>(),
  };
  for (const change of changes) {
    const path = formatPath(change.path);
    if (change.action === "delete") targets.Delete.add(path);
    else if (change.action === "write") targets.Write.add(path);
    else if (change.action === "patch" && change.movedTo !== undefined)
      targets.Move.add(formatDisplayText`${path} to ${formatPath(change.movedTo)}`);
    else targets.Edit.add(path);
  }
  const verbs = (Object.keys(targets) as (keyof typeof targets)[]).filter((verb) => targets[verb].size > 0);
  return joinDisplayText(
    verbs.map(
      (verb) => formatDisplayText`${toDisplayText(verb)} ${joinDisplayText([...targets[verb]], ", ")}`,
    ),
    " · ",
  );
}
