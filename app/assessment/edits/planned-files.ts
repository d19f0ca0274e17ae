import { toDisplayText } from "../../display/display-text.ts";
import { MAX_COMPARED_BYTES } from "../../protocol/file-changes.ts";
import type { RequestWorkspace } from "../../workspace/disk.ts";
import { type Cause, Overlay } from "../../workspace/overlay.ts";
import { createOpaqueContent, type FileContent, MISSING_CONTENT, readFileContent } from "./file-content.ts";
import { type FileLocation, locateFile } from "./file-location.ts";

/** Bounds the text that one request analyzes. */
const MAX_TOTAL_LENGTH = 4 * 1024 * 1024;
const UNRESOLVED_CONTENT = createOpaqueContent(
  toDisplayText("is behind a symbolic link that cannot be resolved"),
);
const OVER_LIMIT_CONTENT = createOpaqueContent(toDisplayText("is past the size limit for one request"));
const EDIT_CAUSE: Cause = { isCertain: () => true };

/** Reads and writes the texts of one request's edits through an `Overlay`, up to `MAX_TOTAL_LENGTH`. */
export class PlannedFiles {
  readonly #workspace: RequestWorkspace;
  readonly #overlay: Overlay;
  readonly #diskContents = new Map<string, FileContent>();
  #remainingLength = MAX_TOTAL_LENGTH;

  constructor(workspace: RequestWorkspace) {
    this.#workspace = workspace;
    this.#overlay = new Overlay(workspace.disk);
  }

  locateFile(path: string): FileLocation {
    const location = locateFile(this.#workspace, path);
    const { entryPath, realPath } = location;
    // Once a link is deleted, its path denotes a regular file.
    const isDeletedLink =
      entryPath !== undefined && entryPath !== realPath && this.#findPlannedContent(entryPath);
    return isDeletedLink ? { ...location, realPath: entryPath, isLinked: false } : location;
  }

  readContent(realPath: string | undefined): FileContent {
    if (realPath === undefined) return UNRESOLVED_CONTENT;
    const knownContent = this.#findKnownContent(realPath);
    const isOverLimit = this.#remainingLength < 0;
    const content =
      knownContent ?? readFileContent(this.#workspace.disk, realPath, isOverLimit ? 0 : MAX_COMPARED_BYTES);
    if (isOverLimit && content.kind !== "missing") return OVER_LIMIT_CONTENT;
    if (knownContent) return knownContent;
    if (content.kind === "text") this.deductLength(content.text.length);
    this.#diskContents.set(realPath, content);
    return content;
  }

  /** An undefined `text` deletes the file. */
  writeContent(realPath: string | undefined, text: string | undefined): void {
    if (realPath === undefined) return;
    const previous = this.#findKnownContent(realPath);
    this.deductLength(
      Math.max(0, (text?.length ?? 0) - (previous?.kind === "text" ? previous.text.length : 0)),
    );
    const [entry] = this.#overlay.listEntries(realPath);
    // The overlay keeps every change, so a new entry for each edit of one file would retain a copy of it.
    if (entry?.type === "file" && text !== undefined) entry.text = text;
    else
      this.#overlay.recordChange(
        realPath,
        text === undefined ? { type: "absent" } : { type: "file", text },
        EDIT_CAUSE,
      );
  }

  /** Counts `length` characters toward `MAX_TOTAL_LENGTH`. */
  deductLength(length: number): void {
    this.#remainingLength -= length;
  }

  #findKnownContent(realPath: string): FileContent | undefined {
    return this.#findPlannedContent(realPath) ?? this.#diskContents.get(realPath);
  }

  /** Returns undefined unless an earlier change has written or deleted `realPath`. */
  #findPlannedContent(realPath: string): FileContent | undefined {
    if (this.#overlay.isUntouched(realPath)) return undefined;
    const [entry] = this.#overlay.listEntries(realPath);
    if (entry?.type === "file") return { kind: "text", text: entry.text! };
    return entry?.type === "absent" ? MISSING_CONTENT : undefined;
  }
}
