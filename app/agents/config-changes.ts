// Computes the change to one file that installs, updates or removes Plainsight's entries.
import { lstatSync } from "node:fs";
import type { ConfigFileState } from "./config-files.ts";
import { listMissingDirectories } from "./settings/files.ts";
import { applySplices, TextEditBuffer } from "./settings/text-edit-buffer.ts";
import { hashText, readUndoRecord } from "./settings/undo-records.ts";
import type { ConfigFileChange } from "./types.ts";

/** Returns the text without Plainsight's entries: the original bytes if unchanged since, or undefined to delete the file. */
function removeInstalledConfig({ path, text, editor, isInstalled }: ConfigFileState): string | undefined {
  if (text === undefined || !isInstalled) return text;
  const undoRecord = readUndoRecord(path);
  const buffer = new TextEditBuffer(text);
  if (undoRecord?.hash === hashText(text)) buffer.text = applySplices(text, undoRecord.undo);
  else editor.remove(buffer, undoRecord?.undo);
  const hadNoOtherContent = undoRecord
    ? undoRecord.madeFile && /^[\s{}]*$/.test(buffer.text)
    : buffer.text === "";
  return hadNoOtherContent && !lstatSync(path).isSymbolicLink() ? undefined : buffer.text;
}

/** Updates a file in place. Its undo record still restores the original bytes, if the previous one did. */
function planFileUpdate(
  { path, text = "" }: ConfigFileState,
  update: (buffer: TextEditBuffer) => void,
): ConfigFileChange {
  const buffer = new TextEditBuffer(text);
  update(buffer);
  const previous = readUndoRecord(path);
  // An empty hash matches no text, so that `disconnect` removes the entries one by one.
  const reversal =
    previous?.hash === hashText(text)
      ? { hash: hashText(buffer.text), undo: [...buffer.undo, ...previous.undo] }
      : { hash: "", undo: [] };
  return {
    path,
    before: text,
    after: buffer.text,
    undoRecord: { madeFile: false, madeFolders: [], ...previous, ...reversal },
  };
}

export function planFileInstall(file: ConfigFileState): ConfigFileChange | undefined {
  const { path, text, editor, isInstalled } = file;
  if (editor.isCurrent(text ?? "")) return undefined;
  if (isInstalled && editor.update) return planFileUpdate(file, editor.update);
  const original = removeInstalledConfig(file);
  const buffer = new TextEditBuffer(original ?? "");
  editor.add(buffer);
  const madeFolders = (isInstalled && readUndoRecord(path)?.madeFolders) || listMissingDirectories(path);
  const undoRecord = {
    hash: hashText(buffer.text),
    undo: buffer.undo,
    madeFile: original === undefined,
    madeFolders,
  };
  return { path, before: text, after: buffer.text, undoRecord };
}

export function planFileRemoval(file: ConfigFileState): ConfigFileChange | undefined {
  return file.isInstalled
    ? { path: file.path, before: file.text, after: removeInstalledConfig(file) }
    : undefined;
}
