import { isDeepStrictEqual } from "node:util";
import { getToolCall, parseMessage, type ToolCallUpdate } from "./json-rpc.ts";

/** These say nothing about what a call will do. */
const IGNORED_FIELDS = new Set([
  "sessionUpdate",
  "toolCallId",
  "status",
  "rawOutput",
  "capabilities",
  "_meta",
]);
/** With one of these in `rawInput`, a card is built from the arguments, and a diff only repeats them. */
const TEXT_ARGUMENTS = ["content", "new_string", "new_source", "new_text", "edits", "input"];
const MAX_CALL_COUNT = 256;
const MAX_LINES_PER_CALL = 256;
const MAX_LOST_CALL_COUNT = 4096;
const MAX_RETAINED_BYTES = 8 * 1024 * 1024;

/** The raw lines that describe each unfinished tool call, since a permission request need not repeat their fields. */
export class ToolCalls {
  /** For each call, the last line that set each field, oldest first. */
  readonly #calls = new Map<string, Map<string, Buffer>>();
  /** The calls of which a line was dropped or never read. */
  readonly #lostKeys = new Set<string>();
  #retainedBytes = 0;
  #chunkCount = 0;

  isComplete(key: string): boolean {
    return !this.#lostKeys.has(key);
  }

  listLines(key: string): Buffer[] {
    return [...new Set(this.#calls.get(key)?.values())];
  }

  /** Whether `update` makes the card of the permission request `requestLine` out of date. */
  changesCard(key: string, requestLine: Buffer, update: ToolCallUpdate): boolean {
    const shown = [...this.listLines(key), requestLine].map((line) => getToolCall(parseMessage(line).params));
    const getShownValue = (field: string): unknown => shown.map((call) => call[field]).findLast(Boolean);
    const isChanged = (field: string): boolean =>
      !!update[field] && !isDeepStrictEqual(update[field], getShownValue(field));
    const argumentNames = Object.keys(getShownValue("rawInput") ?? {});
    if (argumentNames.length === 0) return ["rawInput", "title", "content"].some(isChanged);
    if (isChanged("rawInput")) return true;
    const ignoredTypes: unknown[] = ["text", "terminal"];
    if (TEXT_ARGUMENTS.some((name) => argumentNames.includes(name))) ignoredTypes.push("diff");
    const items = [update.content].flat() as ({ type?: unknown; content?: { type?: unknown } } | undefined)[];
    return (
      isChanged("content") && items.some((item) => !ignoredTypes.includes(item?.content?.type ?? item?.type))
    );
  }

  addUpdate(key: string, update: ToolCallUpdate, line: Buffer): void {
    if (update.sessionUpdate === "tool_call") this.#lostKeys.delete(key);
    if (!this.isComplete(key)) return;
    // A chunk appends to `content`, and what a null does depends on the protocol version. Neither replaces a line.
    const fields =
      update.sessionUpdate === "tool_call_content_chunk"
        ? [`chunk ${++this.#chunkCount}`]
        : Object.keys(update)
            .filter((field) => !IGNORED_FIELDS.has(field))
            .map((field) => (update[field] === null ? `null ${field}` : field));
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
    if (lines.size > MAX_LINES_PER_CALL) this.loseCall(key);
    for (const oldestKey of this.#calls.keys()) {
      if (this.#calls.size <= MAX_CALL_COUNT && this.#retainedBytes <= MAX_RETAINED_BYTES) break;
      this.loseCall(oldestKey);
    }
  }

  deleteCall(key: string): void {
    this.#retainedBytes -= this.#measureCall(key);
    this.#calls.delete(key);
    this.#lostKeys.delete(key);
  }

  loseCall(key: string): void {
    this.deleteCall(key);
    this.#lostKeys.add(key);
    const [oldestKey] = this.#lostKeys;
    if (this.#lostKeys.size > MAX_LOST_CALL_COUNT) this.#lostKeys.delete(oldestKey!);
  }

  listKeys(): string[] {
    return [...this.#calls.keys()];
  }

  #measureCall(key: string): number {
    return this.listLines(key).reduce((sum, { length }) => sum + length, 0);
  }
}
