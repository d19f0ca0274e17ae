import type { ToolCallUpdate } from "./json-rpc.ts";

const DESCRIBING_FIELDS = ["name", "kind", "title", "rawInput", "content", "locations"];
const MAX_CALL_COUNT = 256;
const MAX_RETAINED_BYTES = 8 * 1024 * 1024;

/** The raw lines that describe each unfinished tool call, since a permission request need not repeat their fields. */
export class ToolCalls {
  /** For each call, the last line that set each field, oldest first. */
  readonly #calls = new Map<string, Map<string, Buffer>>();
  #retainedBytes = 0;

  listLines(key: string): Buffer[] {
    return [...new Set(this.#calls.get(key)?.values())];
  }

  addUpdate(key: string, update: ToolCallUpdate, line: Buffer): void {
    const fields = DESCRIBING_FIELDS.filter((field) => (update[field] ?? undefined) !== undefined);
    const lines = update.sessionUpdate === "tool_call" ? new Map() : new Map(this.#calls.get(key));
    // A copy, since `line` may be a view of a larger chunk.
    const copy = Buffer.from(line);
    for (const field of fields) {
      lines.delete(field);
      lines.set(field, copy);
    }
    this.deleteCall(key);
    this.#calls.set(key, lines);
    this.#retainedBytes += this.#measureCall(key);
    for (const oldestKey of this.#calls.keys()) {
      if (this.#calls.size <= MAX_CALL_COUNT && this.#retainedBytes <= MAX_RETAINED_BYTES) break;
      this.deleteCall(oldestKey);
    }
  }

  deleteCall(key: string): void {
    this.#retainedBytes -= this.#measureCall(key);
    this.#calls.delete(key);
  }

  clear(): void {
    this.#calls.clear();
    this.#retainedBytes = 0;
  }

  #measureCall(key: string): number {
    return this.listLines(key).reduce((sum, { length }) => sum + length, 0);
  }
}
