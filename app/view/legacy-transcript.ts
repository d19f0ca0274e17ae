// Applies the current storage masks to a transcript of release 0.1.0, which had only narrower ones.
import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import type { DisplayText } from "../display/display-text.ts";
import { applyReplacements } from "../display/replacements.ts";
import type { MaskContext } from "../display/secrets/masks.ts";
import { createRepeatMasker } from "../display/secrets/repeats.ts";
import { getContentFormat } from "../inspect/content-format.ts";
import { findMissingMasks, listRepeatableValues } from "../inspect/storage.ts";
import { SHELL_FORMAT } from "../languages/bash/shell-format.ts";
import type { HistoryEntry } from "../protocol/bridge.ts";
import { quoteShellWord } from "../text/quoting.ts";
import { classifySecretName } from "../text/secret-names.ts";
import { UNKNOWN_FORMAT } from "../text/text-format.ts";
import { maskUnnamedValues } from "./edits/unnamed-values.ts";
import { classifyValue } from "./edits/value-candidates.ts";

const FIELD_HEADING = /^(With these arguments|With this environment|In the (?:description|folder))$/m;
const FILE_HEADING = /^((?:Edit|Write the whole of|Delete) .*)$/m;
const FILE_PATH =
  /^(?:Edit|Write the whole of|Delete) (.*?)(?:, at every match|, and move it to .*|, leaving it empty)?$/;
/** The row of a tool's argument. Later releases indent it and quote a string. */
const ARGUMENT_ROW = /^( *(?:[\w$.-]{1,80}|\[\d+\]):)(?= )/m;
const ARGUMENT_INDENTATION = /^ +(?=\S{1,80}: (?:"|$))/;
/** An argument that says what a tool does and to what. It is taken for no part of a preceding secret. */
const ORDINARY_KEY =
  /^(?:ur[il]|host(?:name)?|port|region|method|type|name|user(?:name)?|owner|repo|branch|database|table|title|description|message|body|query|sql|command|args|labels|cwd|(?:file_?)?paths?|files?)$/i;
const PATH_KEY = /path|file|dest|target/i;

type MaskSection = (section: string, context: MaskContext, rowPrefix?: RegExp) => string;

/**
 * Returns `transcript` with the masks that it lacks, and a function that masks the same values in another text.
 * Set `masksUnnamedValues` only if the writer did not compare an edit with its file, which can show a value to be no secret.
 */
export function remaskTranscript(
  kind: HistoryEntry["kind"],
  transcript: DisplayText,
  { masksUnnamedValues }: { masksUnnamedValues: boolean },
): { text: DisplayText; maskRepeats: (text: DisplayText) => DisplayText } {
  const values: string[] = [];
  const maskSection: MaskSection = (section, context, rowPrefix) => {
    const rows = section.split("\n");
    const prefixes = rows.map((row) => rowPrefix?.exec(row)?.[0] ?? "");
    const lines = rows.map((row, index) => row.slice(prefixes[index]!.length));
    const content = lines.join("\n");
    const masks = findMissingMasks(content, context);
    for (const value of listRepeatableValues(content, masks)) values.push(value);
    // No mask covers a line break, so the lines keep their indexes.
    return applyReplacements(content, masks)
      .split("\n")
      .map((line, index) => prefixes[index] + line)
      .join("\n");
  };
  const sections = mapSections(transcript, FIELD_HEADING, (section, heading) => {
    if (heading === "With this environment" || (!heading && kind === "shell"))
      return maskSection(section, { format: SHELL_FORMAT });
    if (!heading && kind === "edit") return maskEdits(section, maskSection);
    const hasArguments = heading ? heading === "With these arguments" : kind === "tool";
    return hasArguments ? maskArguments(section, maskSection) : maskSection(section, {});
  }) as DisplayText;
  const maskRepeats = createRepeatMasker(values);
  const text = maskRepeats(sections);
  return {
    text: kind === "edit" && masksUnnamedValues ? maskUnnamedValues(text, "unusual") : text,
    maskRepeats,
  };
}

/** Replaces the text between the lines that `headingPattern` captures. The text before the first has no `heading`. */
function mapSections(
  text: string,
  headingPattern: RegExp,
  mapSection: (section: string, heading?: string) => string,
): string {
  const parts = text.split(headingPattern);
  return parts.map((part, index) => (index % 2 === 1 ? part : mapSection(part, parts[index - 1]))).join("");
}

function maskEdits(text: string, maskSection: MaskSection): string {
  return mapSections(text, FILE_HEADING, (section, heading = "") => {
    const format = getContentFormat(
      FILE_PATH.exec(heading)?.[1] ?? "",
      heading.startsWith("Write") ? "whole" : "fragment",
    );
    return maskSection(section, { format }, /^[-+]/);
  });
}

/** Masks the value of each argument under its name, and then the rows as one text, for what spans several. */
function maskArguments(text: string, maskSection: MaskSection): string {
  const parts = text.split(ARGUMENT_ROW);
  const getKey = (index: number): string => parts[index - 1]?.trim().slice(0, -1) ?? "";
  const getValue = (index: number): string => /^ ?"?(.*?)"?$/m.exec(parts[index] ?? "")![1]!;
  const path = parts
    .map((_part, index) => (PATH_KEY.test(getKey(index)) ? getValue(index) : ""))
    .find(isCredentialPath);
  let outerName: string | undefined;
  let isInsideOuterName = false;
  let commandLine = "";
  const rows = parts.map((part, index) => {
    if (index % 2 === 1 || index === 0) return part;
    const key = getKey(index);
    const value = getValue(index);
    if (key.startsWith("[")) commandLine += `${key === "[0]" ? "\n" : " "}${quoteShellWord(value)}`;
    // Release 0.1.0 stored no indentation. Only an object's first member, and an array's elements, are known to be
    // inside it. A later row may be outside, so its value is masked only if it looks like a password.
    isInsideOuterName &&= key.startsWith("[") || parts[index - 2]!.trim() === "";
    if (isSecretName(key) && part.trim() === "") [outerName, isInsideOuterName] = [key, true];
    else if (ORDINARY_KEY.test(key) && part.trim() === "") outerName = undefined;
    const inheritsName =
      !ORDINARY_KEY.test(key) && (isInsideOuterName || classifyValue(value) === "password");
    const optionName =
      key.startsWith("[") && /^--?[\w-]+$/.test(getValue(index - 2)) ? getValue(index - 2) : "";
    const pairNames =
      key === "value" ? [index - 2, index + 2].filter((other) => getKey(other) === "name").map(getValue) : [];
    const name = [key, optionName, ...pairNames].find(isSecretName) ?? (inheritsName ? outerName : undefined);
    const format = path && !PATH_KEY.test(key) ? getContentFormat(path, "fragment") : UNKNOWN_FORMAT;
    if (!name && format === UNKNOWN_FORMAT) return part;
    const quoteLength = /^ "[^]*"\n?$/.test(part) ? 1 : 0;
    const start = 1 + quoteLength;
    const end = Math.max(start, part.replace(/\n$/, "").length - quoteLength);
    return part.slice(0, start) + maskSection(part.slice(start, end), { format, name }) + part.slice(end);
  });
  // The elements of an array may be a command's arguments. Their secrets are then masked as repeats.
  maskSection(commandLine, { format: SHELL_FORMAT });
  return maskSection(rows.join(""), {}, ARGUMENT_INDENTATION);
}

function isSecretName(name: string): boolean {
  return classifySecretName(name.slice(-80))?.storage === "any";
}
