import type { TextEditBuffer, Splice } from "./text-edit-buffer.ts";

/** Applies one type of `ConfigPatch` to a file's text. Errors complete the sentence "<file> …". */
export interface ConfigEditor {
  /** Whether `text` contains any Plainsight entry. */
  isInstalled: (text: string) => boolean;
  /** Whether `text` contains exactly the entries that `add` writes. */
  isCurrent: (text: string) => boolean;
  /** Returns the hook commands in `text`, each as a shell line or an argv. */
  listHooks: (text: string) => (string | string[])[];
  add: (buffer: TextEditBuffer) => void;
  /** `undo` is what `add` recorded, if known. Its offsets may no longer fit the text. */
  remove: (buffer: TextEditBuffer, undo?: Splice[]) => void;
  /** Makes existing entries current without moving them. An editor without it is updated by `remove` and `add`. */
  update?: (buffer: TextEditBuffer) => void;
}
