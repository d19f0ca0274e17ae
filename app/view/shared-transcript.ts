import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../display/display-text.ts";
import type { Row, TextRun } from "../protocol/bridge.ts";
import type { ReplacementRows } from "./edits/unnamed-values.ts";

/** Where the rows that are being written come from. Of a `project-diff`, only the changed lines may be sent. */
export type RowSource = "request" | "project-diff" | "private-file";

/** The unfolded rows of a card as they may be sent to a chat: at the storage level, with little from the disk. */
export interface SharedText {
  text: DisplayText;
  /** The number of characters that exceed `MAX_LENGTH`. */
  omittedLength: number;
  /** The storage level masks something that the window shows. */
  hasExtraMasks: boolean;
  /** Rows that the window requires to be seen come from a file that may not be sent. */
  hasPrivateRows: boolean;
  /** The replacements that `text` holds as the agent sent them, without the rest of their lines. */
  replacements: ReplacementRows[];
}

/** More than any chat message holds. */
const MAX_LENGTH = 4096;
const PRIVATE_ROWS_MARKER = toDisplayText("⟨not sent to a chat⟩");

export class SharedTranscript {
  source: RowSource = "request";
  readonly #parts: DisplayText[] = [];
  readonly #replacements: ReplacementRows[] = [];
  #length = 0;
  #omittedLength = 0;
  #hasExtraMasks = false;
  #hasPrivateRows = false;
  /** Which runs of the current row are kept. The label of a fold may be followed by a line of the file. */
  #keptRuns: "all" | "labels" | "none" = "all";

  /** Records that the next row is the first of a replacement. */
  startReplacement(isInConfiguration: boolean): void {
    if (this.#length > MAX_LENGTH) return;
    this.#replacements.push({ lineIndex: this.#parts.join("").split("\n").length, isInConfiguration });
  }

  /** `prefix` is the row's indentation or diff sign. */
  startRow({ style, fold, gutter, note }: Omit<Row, "runs">, prefix: DisplayText): void {
    const isPrivate = this.source === "private-file" && !fold;
    const isSkipped = this.source !== "request" && style === "context";
    this.#keptRuns = isPrivate || isSkipped ? "none" : fold ? "labels" : "all";
    if (isSkipped || (isPrivate && this.#parts.at(-1) === PRIVATE_ROWS_MARKER)) return;
    if (this.#length > 0) this.#append(toDisplayText("\n"));
    this.#hasPrivateRows ||= isPrivate;
    if (isPrivate) return this.#append(PRIVATE_ROWS_MARKER);
    const lineNumber = gutter?.columns.findLast(Boolean);
    if (lineNumber) this.#append(formatDisplayText`${lineNumber} `);
    if (note) this.#append(formatDisplayText`⟨${note}⟩ `);
    this.#append(prefix);
  }

  addRun({ text, type, role }: TextRun, storedText: DisplayText): void {
    if (this.#keptRuns === "labels" && role === "label") {
      this.#append(formatDisplayText`⟨${text}⟩`);
      this.#keptRuns = "none";
    }
    if (this.#keptRuns !== "all") return;
    this.#hasExtraMasks ||= type !== "secret" && storedText !== text;
    // The run of a mask has its ordinal.
    this.#append(type === "secret" && storedText ? text : storedText);
  }

  addPunctuation(text: DisplayText): void {
    if (this.#keptRuns === "all") this.#append(text);
  }

  toSharedText(maskRepeats: (text: DisplayText) => DisplayText): SharedText {
    const joined = joinDisplayText(this.#parts, "");
    const text = maskRepeats(joined);
    return {
      text,
      omittedLength: this.#omittedLength,
      hasExtraMasks: this.#hasExtraMasks || text !== joined,
      hasPrivateRows: this.#hasPrivateRows,
      replacements: this.#replacements,
    };
  }

  #append(text: DisplayText): void {
    if (this.#length > MAX_LENGTH) this.#omittedLength += text.length;
    else this.#parts.push(text);
    this.#length += text.length;
  }
}
