import { deflateRawSync, inflateRawSync } from "node:zlib";
import {
  type DisplayText,
  joinDisplayText,
  toDisplayText,
  formatDisplayText,
} from "../display/display-text.ts";
import type { Card, CardFinding, TextRun, Row } from "../protocol/bridge.ts";
import type { SharedTranscript } from "./shared-transcript.ts";

/** Rows as compressed JSON: cheap to keep for thousands of requests, and to hand over from a worker. */
export type PackedBlock = Uint8Array & { readonly rows?: Row[] };

const MAX_ROW_WEIGHT = 4000;
const MAX_BLOCK_WEIGHT = 6000;
/** The layout cost of one element, in characters. */
const RUN_WEIGHT = 15;
const ROW_WEIGHT = 60;
export const DIFF_PREFIXES: Partial<Record<NonNullable<Row["style"]>, DisplayText>> = {
  added: toDisplayText("+"),
  removed: toDisplayText("-"),
  context: toDisplayText(" "),
};

/** A boxed run costs more than plain text, and each non-ASCII sequence is rendered as a separate element. */
function getRunWeight({ text, type }: TextRun): number {
  return text.length + RUN_WEIGHT * (type ? 2 : 1 + 2 * (text.match(/[^\0-\x7f]+/g)?.length ?? 0));
}

function packBlock(rows: Row[]): PackedBlock {
  return new Uint8Array(deflateRawSync(JSON.stringify(rows), { level: 1 }));
}

export function unpackBlock(block: PackedBlock): Row[] {
  return JSON.parse(inflateRawSync(block).toString()) as Row[];
}

/** Collects the rows of a request into blocks, each small enough to draw within a frame. */
export class RowBuffer {
  readonly blocks: Card["blocks"] = [];
  firstBlock: Row[] = [];
  readonly laterBlocks: PackedBlock[] = [];
  #rows: Row[] = [];
  #row: Row = { runs: [] };
  #rowWeight = 0;
  #blockWeight = 0;
  #characterCount = 0;
  readonly #transcript: DisplayText[] = [];
  #remainingTranscriptLength: number;
  #omittedLength = 0;

  readonly shared: SharedTranscript | undefined;

  readonly #discardsRows: boolean;

  /** With `discardsRows`, `laterBlocks` stays empty. */
  constructor(transcriptLimit: number, shared?: SharedTranscript, discardsRows = false) {
    this.#discardsRows = discardsRows;
    this.shared = shared;
    this.#remainingTranscriptLength = transcriptLimit;
  }

  /** The location of the current row. */
  get location(): NonNullable<CardFinding["location"]> {
    return { block: this.blocks.length, row: this.#rows.length - 1 };
  }

  /** The rows as flat text at the storage level, truncated to `transcriptLimit`. */
  get transcript(): DisplayText {
    const text = joinDisplayText(this.#transcript, "");
    return this.#omittedLength > 0 ? formatDisplayText`${text}⟨+${this.#omittedLength} more chars⟩` : text;
  }

  startRow(traits: Omit<Row, "runs"> = {}): void {
    const { style, depth = 0, line } = traits;
    if (this.#transcript.length > 0) this.appendToTranscript(toDisplayText("\n"));
    // The indentation of a list item is part of its text.
    const isIndented = depth > 0 && style !== "list-item";
    const indent = isIndented ? `${"  ".repeat(depth)}${line === undefined ? "" : "| "}` : "";
    const prefix = `${indent}${(style && DIFF_PREFIXES[style]) ?? ""}` as DisplayText;
    if (prefix) this.appendToTranscript(prefix);
    this.shared?.startRow(traits, prefix);
    this.#openRow(traits);
  }

  /** `storedText` is what the transcript gets in place of the run's text. */
  addRun(textRun: TextRun, storedText = textRun.text): void {
    if (this.#rowWeight > MAX_ROW_WEIGHT) {
      const { style, depth, gutter } = this.#row;
      this.#openRow({ style, depth, gutter: gutter && { ...gutter, columns: gutter.columns.map(() => 0) } });
    }
    this.#row.runs.push(textRun);
    this.#rowWeight += getRunWeight(textRun);
    this.#characterCount += textRun.text.length;
    this.appendToTranscript(storedText);
    this.shared?.addRun(textRun, storedText);
  }

  endLine(): void {
    this.#row.breaks = true;
  }

  /** Ends the buffer, and returns all of its blocks packed. */
  packAllBlocks(): PackedBlock[] {
    this.flush();
    return [packBlock(this.firstBlock), ...this.laterBlocks];
  }

  /** Ends the current block. Call it once more after the last row. */
  flush(): void {
    if (this.blocks.length === 0) this.firstBlock = this.#rows;
    else if (!this.#discardsRows) this.laterBlocks.push(packBlock(this.#rows));
    this.blocks.push({ rows: this.#rows.length, characters: this.#characterCount });
    this.#rows = [];
    this.#blockWeight = 0;
    this.#characterCount = 0;
  }

  #openRow(traits: Omit<Row, "runs">): void {
    this.#blockWeight += this.#rowWeight + ROW_WEIGHT;
    this.#rowWeight = 0;
    if (this.#blockWeight > MAX_BLOCK_WEIGHT) this.flush();
    this.#row = { ...traits, runs: [] };
    this.#rows.push(this.#row);
  }

  /** Appends punctuation that the window shows by layout or color to both transcripts. */
  addPunctuation(text: DisplayText): void {
    this.appendToTranscript(text);
    this.shared?.addPunctuation(text);
  }

  /** Appends `text` to the transcript only. */
  appendToTranscript(text: DisplayText): void {
    this.#remainingTranscriptLength -= text.length;
    if (this.#remainingTranscriptLength >= 0) this.#transcript.push(text);
    else this.#omittedLength += text.length;
  }
}
