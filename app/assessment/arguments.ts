import { unescape } from "node:querystring";
import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import { findDisplayMasks } from "../display/secrets/masks.ts";
import type { Finding } from "../findings/finding.ts";
import { listRepeatableValues } from "../inspect/storage.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { SHELL_FORMAT } from "../languages/bash/shell-format.ts";
import { getFileFormat } from "../languages/formats/formats.ts";
import { isNumberLiteral } from "../protocol/number-literal.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { quoteShellWord } from "../text/quoting.ts";
import { classifySecretName } from "../text/secret-names.ts";
import type { TextFormat } from "../text/text-format.ts";
import { addArgumentAnalysis, findArgumentListRisks } from "./argument-code.ts";
import type { TextAnalyzer } from "./text-analyzer.ts";

const MAX_PATH_LENGTH = 4096;
const PATH_ARGUMENT_NAME = /path|file|dir|folder|dest|target/i;
/** In `{name: "password", value: "…"}`, the first key names the value of the second. */
const PAIR_NAME = /^(?:name|key|label|element|field|selector|placeholder|id)$/i;
const PAIR_VALUE = /^(?:values?|text|content|data|default|string_?value)$/i;

/** One node of the argument tree. The entries of an object or array follow it with a greater `depth`. */
export interface AssessedArgument {
  depth: number;
  key: TextAnalysis;
  value:
    | { kind: "string" | "number"; text: TextAnalysis }
    | { kind: "literal"; json: string }
    | { kind: "nested" };
  /** Set if the value may be a file path. */
  path?: { value: string; access: "read" | "possible-write"; findings: Finding[] };
}

interface AssessedArguments {
  entries: AssessedArgument[];
  /** Those of the arrays that are a program and its arguments. */
  findings: Finding[];
}

interface Position {
  /** What the tool is assumed to do with a path. */
  access?: "read" | "possible-write";
  depth: number;
  /** The secret name of an enclosing argument. */
  outerName?: string;
  /** Set if the tool may execute an argument as code. */
  toolName?: string;
  /** The key of the enclosing argument. */
  outerKey?: string;
}

export function assessArguments(
  analyzer: TextAnalyzer,
  { subject, arguments: args }: ApprovalRequest,
): AssessedArguments {
  const access = subject.kind === "tool" ? (subject.readOnly ? "read" : "possible-write") : undefined;
  const toolName = subject.kind === "tool" && !subject.readOnly ? subject.name : undefined;
  const result: AssessedArguments = { entries: [], findings: [] };
  collectArguments(analyzer, args ?? {}, { access, depth: 0, toolName }, result);
  return result;
}

function collectArguments(
  analyzer: TextAnalyzer,
  values: object,
  position: Position,
  result: AssessedArguments,
): void {
  const { access, depth, toolName, outerKey = "" } = position;
  const entries = Object.entries(values) as [string, unknown][];
  const pairName = findPairName(entries);
  const contentFormat = findContentFormat(entries);
  for (const [index, [key, value]] of entries.entries()) {
    const isElement = Array.isArray(values);
    const keyText = analyzer.analyzeText(isElement ? `[${key}]` : formatKey(key));
    const addEntry = (assessed: AssessedArgument["value"], path?: AssessedArgument["path"]): void =>
      void result.entries.push({ depth, key: keyText, value: assessed, path });
    const previous = entries[index - 1]?.[1];
    const optionName =
      isElement && typeof previous === "string" && /^--?[\w-]+$/.test(previous) ? previous : undefined;
    const name = optionName ?? (pairName !== undefined && PAIR_VALUE.test(key) ? pairName : key);
    const secretName = classifySecretName(name.slice(-80));
    const enclosesSecrets = secretName && secretName.label !== "key" && typeof value === "object";
    const outerName =
      secretName?.storage === "any" ? name : (position.outerName ?? (enclosesSecrets ? name : undefined));
    if (typeof value === "string" && value !== "") {
      const path = access && getPathArgument(key, value);
      const format = PATH_ARGUMENT_NAME.test(key) ? undefined : contentFormat;
      const textAnalysis = analyzer.analyzeText(value, { name, outerName, format });
      const context =
        toolName === undefined ? undefined : { toolName, key: isElement ? outerKey : key, siblings: entries };
      addEntry(
        {
          kind: "string",
          text: context ? addArgumentAnalysis(textAnalysis, context, analyzer.pathContext) : textAnalysis,
        },
        path ? { value: path, access, findings: analyzer.findPathRisks(path, access) } : undefined,
      );
    } else if (isNumberLiteral(value) || typeof value === "number") {
      addEntry({ kind: "number", text: analyzer.analyzeText(String(value.valueOf()), { name, outerName }) });
    } else if (typeof value === "object" && value !== null && Object.keys(value).length > 0) {
      addEntry({ kind: "nested" });
      collectArguments(
        analyzer,
        value,
        { access, depth: depth + 1, outerName, toolName, outerKey: key },
        result,
      );
    } else {
      addEntry({ kind: "literal", json: JSON.stringify(value ?? null) });
    }
  }
  if (!Array.isArray(values)) return;
  analyzer.addSecrets(listCommandSecrets(values));
  if (toolName !== undefined)
    result.findings.push(...findArgumentListRisks(outerKey, values, analyzer.pathContext));
}

/** An array of strings may be a command's arguments, as in `["mysql", "-pPASSWORD"]`. */
function listCommandSecrets(values: unknown[]): string[] {
  if (values.length < 2 || values.length > 256 || !values.every((value) => typeof value === "string"))
    return [];
  const command = values
    .filter((value) => value.length <= MAX_PATH_LENGTH)
    .map(quoteShellWord)
    .join(" ");
  return listRepeatableValues(command, findDisplayMasks(command, [], { format: SHELL_FORMAT }));
}

function findPairName(entries: [string, unknown][]): string | undefined {
  for (const [key, value] of entries) {
    if (!PAIR_NAME.test(key) || typeof value !== "string" || value.length > 200) continue;
    const name = value.match(/[\w.-]+/g)?.find((word) => classifySecretName(word)?.storage === "any");
    if (name) return name;
  }
  return undefined;
}

/** Returns the format of the file that one of `entries` names, since the others may be its content. */
function findContentFormat(entries: [string, unknown][]): TextFormat | undefined {
  const paths = entries.flatMap(([key, value]) =>
    PATH_ARGUMENT_NAME.test(key) && typeof value === "string" && value.length <= MAX_PATH_LENGTH ? value : [],
  );
  const path = paths.find(isCredentialPath) ?? paths[0];
  return path === undefined ? undefined : getFileFormat(path, "fragment");
}

function formatKey(name: string): string {
  return /^[\w$.-]+$/.test(name) ? name : `"${name.replaceAll('"', '\\"')}"`;
}

/** Returns the file path that the argument `name` may hold in `value`. */
function getPathArgument(name: string, value: string): string | undefined {
  if (value.length > MAX_PATH_LENGTH || value.includes("\n")) return undefined;
  if (/^file:/i.test(value)) return unescape(URL.parse(value)?.pathname ?? value);
  if (/^\w+:\/\//.test(value)) return undefined;
  return /[/\\]|^[.~]/.test(value) || PATH_ARGUMENT_NAME.test(name) ? value : undefined;
}
