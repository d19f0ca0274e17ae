import type { Readable, Writable } from "node:stream";

/** A longer line is relayed in pieces and not inspected, so that memory stays flat. */
const MAX_INSPECTED_LINE_BYTES = 6 * 1024 * 1024;
const LINE_FEED = 0x0a;

export interface LineInspector {
  /** `line` includes its line break. Returns true to withhold it. */
  inspectLine(line: Buffer): boolean;
  /** Called with the start of a line that is too long to inspect. */
  skipLine?(start: Buffer): void;
}

/** Copies `input` to `output` unchanged and with backpressure. Lines can be withheld, and inserted between others. */
export class LineRelay {
  /** The number of bytes read so far. */
  byteCount = 0;
  readonly #input: Readable;
  readonly #output: Writable;
  readonly #inspector: LineInspector;
  #partialLine: Buffer[] = [];
  #partialLength = 0;
  /** Set while a long line is being relayed: the lines to insert after it. */
  #deferredLines: (Buffer | string)[] | undefined;

  constructor(input: Readable, output: Writable, inspector: LineInspector) {
    this.#input = input;
    this.#output = output;
    this.#inspector = inspector;
  }

  /** Resolves when `input` has ended and all of it has been passed to `output`. */
  relayLines(): Promise<void> {
    this.#output.on("drain", () => this.#input.resume());
    // The writer then gets a broken pipe, as it would without the proxy.
    this.#output.on("error", () => this.#input.destroy());
    this.#input.on("data", (chunk: Buffer) => this.#relayChunk(chunk));
    return new Promise((resolve) => {
      const finish = (): void => {
        this.#write(this.#takePartialLine());
        resolve();
      };
      this.#input.on("end", finish).on("close", finish).on("error", finish);
    });
  }

  insertLine(line: Buffer | string): void {
    if (this.#deferredLines) this.#deferredLines.push(line);
    else this.#write(line);
  }

  #relayChunk(chunk: Buffer): void {
    this.byteCount += chunk.length;
    this.#output.cork();
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(LINE_FEED, start) + 1 || chunk.length;
      this.#relayPiece(chunk.subarray(start, end));
      start = end;
    }
    this.#output.uncork();
    if (this.#output.writableNeedDrain) this.#input.pause();
  }

  #relayPiece(piece: Buffer): void {
    const endsLine = piece.at(-1) === LINE_FEED;
    if (this.#deferredLines) {
      this.#write(piece);
      if (!endsLine) return;
      for (const line of this.#deferredLines) this.#write(line);
      this.#deferredLines = undefined;
      return;
    }
    this.#partialLine.push(piece);
    this.#partialLength += piece.length;
    if (endsLine) {
      const line = this.#takePartialLine();
      if (!this.#inspector.inspectLine(line)) this.#write(line);
    } else if (this.#partialLength > MAX_INSPECTED_LINE_BYTES) {
      const start = this.#takePartialLine();
      this.#deferredLines = [];
      this.#inspector.skipLine?.(start);
      this.#write(start);
    }
  }

  #takePartialLine(): Buffer {
    const line = this.#partialLine.length === 1 ? this.#partialLine[0]! : Buffer.concat(this.#partialLine);
    this.#partialLine = [];
    this.#partialLength = 0;
    return line;
  }

  #write(data: Buffer | string): void {
    if (data.length > 0 && this.#output.writable) this.#output.write(data);
  }
}
