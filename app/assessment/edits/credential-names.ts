// Which names of a credential file changed. No value, and no text that may be one, leaves this module.
import { isDeepStrictEqual } from "node:util";
import { isGenerated } from "../../display/secrets/value-shapes.ts";
import { analyzeText } from "../../inspect/text-analysis.ts";
import { tryRead } from "../../text/errors.ts";
import { normalizeFileText } from "../../text/file-text.ts";
import { getFileLanguage } from "../../text/language-names.ts";
import { isRecord, tryParseDocument } from "../scripts/task-document.ts";

export interface NameChanges {
  added: string[];
  removed: string[];
  changed: string[];
  /** The number of further names, which look like secrets themselves. */
  withheldCount: number;
}

type Entry = [name: string, value: unknown];

const MAX_PARSED_LENGTH = 256 * 1024;
const MAX_DEPTH = 8;
const NAME_PATTERN = /^[^\n=]{1,200}$/;
const DOTENV_FILE_PATTERN = /(?:^|[/.])(?:env|flaskenv|envrc|dev\.vars)(?:[._~-][^/]*)?$/i;
/** A section, an assignment, or any other line. A quoted value or a PEM block that is not closed takes the rest. */
const STATEMENT_PATTERN = new RegExp(
  String.raw`\[(?<section>[^\]\n]{1,200})\][ \t]*$` +
    String.raw`|[ \t]*(?:export[ \t]+)?(?<name>[^\s=#;"'\x60]{1,200})[ \t]*=(?!=)[ \t]*` +
    String.raw`(?<value>(?:"(?:[^"\\]|\\[^])*"?|'[^']*'?|\x60[^\x60]*\x60?|-----BEGIN[^]*?(?:-----END|(?![^])))?(?:\\\n|[^\n])*)` +
    String.raw`|[ \t]*-----BEGIN[^]*?(?:-----END[^\n]*|(?![^]))|[^\n]+`,
  "gm",
);

/** Returns undefined unless both texts are known, and are valid in a format with names that `path` implies. */
export function compareCredentialNames(
  path: string,
  oldText: string | undefined,
  newText: string | undefined,
): NameChanges | undefined {
  // Deep nesting overflows the stack.
  return tryRead(() => {
    const [oldValues, newValues] = [oldText, newText].map((text) => {
      const entries = text === undefined ? undefined : parseEntries(path, text);
      return entries && Map.groupBy(entries, ([name]) => name);
    });
    if (!oldValues || !newValues) return undefined;
    const changes: NameChanges = { added: [], removed: [], changed: [], withheldCount: 0 };
    for (const name of new Set([...oldValues.keys(), ...newValues.keys()])) {
      if (isDeepStrictEqual(oldValues.get(name), newValues.get(name))) continue;
      if (mayBeSecret(name)) changes.withheldCount++;
      else changes[!oldValues.has(name) ? "added" : newValues.has(name) ? "changed" : "removed"].push(name);
    }
    return changes;
  });
}

function parseEntries(path: string, rawText: string): Entry[] | undefined {
  if (rawText.length > MAX_PARSED_LENGTH) return undefined;
  const text = normalizeFileText(rawText);
  const language = getFileLanguage(path);
  if (language !== "json" && language !== "yaml" && language !== "toml")
    return language === "ini" || DOTENV_FILE_PATTERN.test(path) ? parseAssignments(text) : undefined;
  const document = text.trim() === "" ? {} : tryParseDocument(`.${language}`, text);
  return isRecord(document) ? flattenTable(document, "", MAX_DEPTH) : undefined;
}

/** Reads dotenv and INI files. In a section, a line with more indentation continues the value before it. */
function parseAssignments(text: string): Entry[] {
  const entries: Entry[] = [];
  let prefix = "";
  let lastIndentation = Infinity;
  for (const { 0: statement, groups } of text.matchAll(STATEMENT_PATTERN)) {
    const { section, name, value } = groups!;
    const indentation = statement.search(/\S|$/);
    if (indentation > lastIndentation) entries.push([entries.at(-1)![0], statement]);
    else if (section !== undefined) [prefix, lastIndentation] = [`${section}.`, Infinity];
    else if (name !== undefined) {
      entries.push([prefix + name, value!.trimEnd()]);
      if (prefix !== "") lastIndentation = indentation;
    }
  }
  return entries;
}

/** A list is one value. */
function flattenTable(table: Record<string, unknown>, prefix: string, maxDepth: number): Entry[] {
  return Object.entries(table).flatMap(([key, value]): Entry[] =>
    isRecord(value) && maxDepth > 1 && Object.keys(value).length > 0
      ? flattenTable(value, `${prefix}${key}.`, maxDepth - 1)
      : [[prefix + key, value]],
  );
}

/** A token can be a key of a table, and a line of Base64 that ends in `=` reads as an assignment. */
function mayBeSecret(name: string): boolean {
  return !NAME_PATTERN.test(name) || isGenerated(name) || analyzeText(name, {}).getStorageMasks().length > 0;
}
