// Reads the JSON, YAML and TOML files that define tasks.
import { createScanner } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { tryParseJson } from "../../text/errors.ts";
import { type ReadContext, getLineNumber, type Step } from "./definition.ts";
import { readManifest } from "./script-files.ts";

export type Table = Record<string, unknown>;

export interface TaskDocument {
  path: string;
  text: string;
  table: Table;
}

/** The documents that one request has parsed, by path. Each call of a task reads its document again. */
const parsedDocuments = new WeakMap<ReadContext["files"], Map<string, TaskDocument>>();

/** Reads the file at `path` in the format of its extension, or reports why it cannot. */
export function readDocument(path: string, context: ReadContext): TaskDocument | undefined {
  const { files, report } = context;
  const text = readManifest(path, context);
  if (text === undefined) return undefined;
  const cache = parsedDocuments.get(files) ?? new Map<string, TaskDocument>();
  parsedDocuments.set(files, cache);
  if (cache.get(path)?.text === text) return cache.get(path);
  const table = tryParseDocument(path, text);
  if (isRecord(table)) return cache.set(path, { path, text, table }).get(path);
  report("script-invalid", files.getDisplayPath(path));
  return undefined;
}

/** Reads the first of `names` that exists in `directory`. */
export function findDocument(
  directory: string,
  names: readonly string[],
  context: ReadContext,
): TaskDocument | undefined {
  const path = context.files.findFile(directory, names);
  return path === undefined ? undefined : readDocument(path, context);
}

/** Parses `text` in the format that the suffix of `path` names. */
export function tryParseDocument(path: string, text: string): unknown {
  return (path.endsWith(".toml") ? tryParseToml : /\.jsonc?$/.test(path) ? tryParseJsonc : tryParseYaml)(
    text,
  );
}

export function tryParseToml(text: string): Table | undefined {
  try {
    return parseToml(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    return undefined;
  }
}

/** Removes comments and trailing commas. The library's own parser overflows the stack on deep nesting. */
function tryParseJsonc(text: string): unknown {
  const scanner = createScanner(text, true);
  const tokens: string[] = [];
  for (scanner.scan(); scanner.getTokenOffset() < text.length; scanner.scan()) {
    const token = text.slice(scanner.getTokenOffset(), scanner.getPosition());
    if ((token === "}" || token === "]") && tokens.at(-1) === ",") tokens.pop();
    tokens.push(token);
  }
  return tryParseJson(tokens.join(" "));
}

function tryParseYaml(text: string): unknown {
  // Loaded on demand, since it is large and few projects need it.
  const { parse, YAMLError } = require("yaml") as typeof import("yaml");
  try {
    // The check for unique keys takes quadratic time.
    return parse(text, { logLevel: "error", merge: true, uniqueKeys: false }) ?? {};
  } catch (error) {
    // The library throws a `ReferenceError` for an alias that is unresolved or expands too often, and a plain `Error`
    // for a merge key without a map.
    const isInvalid =
      error instanceof YAMLError ||
      error instanceof ReferenceError ||
      (error instanceof Error && error.message.startsWith("Merge sources"));
    if (!isInvalid) throw error;
    return undefined;
  }
}

/**
 * Returns a function that locates the commands below `keys` in `document`, given in the order in which they are written.
 * It searches the text, since the parsers report no positions.
 */
export function createLocator(
  { path, text }: Pick<TaskDocument, "path" | "text">,
  keys: string[],
): (command: string) => Pick<Step, "line" | "isOneLine"> {
  let offset = 0;
  for (const key of keys) {
    const name = key.slice(0, 200).replaceAll(/[^\w-]/g, "\\$&");
    const pattern = new RegExp(
      /\.jsonc?$/.test(path)
        ? String.raw`"${name}"\s*:`
        : String.raw`(?:^[ \t]*\[{0,2}|\.)["']?${name}["']?(?=[ \t]*(?:[=\].]|:\s))`,
      "gm",
    );
    pattern.lastIndex = offset;
    if (pattern.test(text)) offset = pattern.lastIndex;
  }
  let line = getLineNumber(text, offset);
  return (command) => {
    const [firstLine = "", secondLine = ""] = command.trimEnd().split("\n", 2);
    const prefix = getLiteralPrefix(firstLine);
    const index = text.indexOf(prefix, offset);
    if (index >= 0) {
      line += getLineNumber(text.slice(offset, index), index - offset) - 1;
      offset = index + prefix.length;
    }
    const nextLine = /\n(.*)/.exec(
      text.slice(offset, offset + firstLine.length + secondLine.length + 200),
    )?.[1];
    const isBlock =
      command.trimEnd().includes("\n") &&
      nextLine?.trimStart().startsWith(getLiteralPrefix(secondLine.trim()));
    return { line, isOneLine: !isBlock };
  };
}

/** An escape sequence or a folded line makes the source differ from a value, so only its start is searched for. */
function getLiteralPrefix(text: string): string {
  return /^[^"'\\]{0,40}/.exec(text)![0];
}

/** Reports the first key of `table` that is not among the space-separated `knownKeys`. */
export function reportUnknownKeys(table: Table, knownKeys: string, { report }: ReadContext): void {
  const names = knownKeys.split(/\s+/);
  const key = Object.keys(table).find((name) => !names.includes(name));
  if (key !== undefined) report("task-not-understood", key);
}

export function isRecord(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Returns the value below `keys` in nested tables. Inherited properties do not count. */
export function getField(value: unknown, ...keys: string[]): unknown {
  return keys.reduce(
    (table, key) => (isRecord(table) && Object.hasOwn(table, key) ? table[key] : undefined),
    value,
  );
}

/** Like `getField`, but anything other than a table is an empty one. */
export function getTable(value: unknown, ...keys: string[]): Table {
  const table = getField(value, ...keys);
  return isRecord(table) ? table : {};
}

/** Returns the items of a field that holds one item or a list. */
export function toList(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat();
}

/** Returns the strings of a field that holds one string or a list. */
export function toStrings(value: unknown): string[] {
  return toList(value).filter((item) => typeof item === "string");
}

/** Returns the text of a string, a number or a boolean. */
export function toScalarText(value: unknown): string | undefined {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean"
    ? String(value)
    : undefined;
}
