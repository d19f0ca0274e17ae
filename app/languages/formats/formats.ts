import { isCredentialPath } from "../../analysis/paths/credential-files.ts";
import { type TextFormat, UNKNOWN_FORMAT } from "../../text/text-format.ts";
import type { Grammar } from "../syntax-trees.ts";
import { listCodeLiterals } from "./code-literals.ts";
import * as data from "./data-literals.ts";
import { getFileLanguage, normalizeLanguage } from "../../text/language-names.ts";

const CODE_FORMAT: TextFormat = { kind: "code" };

function defineCodeFormat(grammar: Grammar): TextFormat {
  return { kind: "code", listLiterals: (text) => listCodeLiterals(grammar, text) };
}

const FORMATS: Record<string, TextFormat> = {
  python: defineCodeFormat("python"),
  javascript: defineCodeFormat("javascript"),
  typescript: defineCodeFormat("typescript"),
  sql: { kind: "code", listLiterals: data.listSqlLiterals },
  hcl: { kind: "code", listLiterals: data.listHclLiterals },
  json: { kind: "data", listLiterals: data.listJsonLiterals },
  yaml: { kind: "data", listLiterals: data.listYamlLiterals },
  toml: { kind: "data", listLiterals: data.listTomlLiterals },
  xml: { kind: "data", listLiterals: data.listXmlLiterals },
  ini: { kind: "data", listLiterals: data.listEnvironmentLiterals },
  bash: UNKNOWN_FORMAT,
  make: UNKNOWN_FORMAT,
  dockerfile: UNKNOWN_FORMAT,
  markdown: UNKNOWN_FORMAT,
  cmd: UNKNOWN_FORMAT,
  text: UNKNOWN_FORMAT,
};

/** In these files a value may be a command, and its key the name of a task such as `refresh-token`. */
const TASK_FILE =
  /(?:^|[/\\])(?:package\.json|composer\.json|deno\.jsonc?|\.?mise\.toml|pyproject\.toml|pipfile)$/i;

/** Returns the format of code in `language`. A shell script is `unknown` here, since it needs the bash parser. */
export function getLanguageFormat(language: string): TextFormat {
  const name = normalizeLanguage(language);
  return Object.hasOwn(FORMATS, name) ? FORMATS[name]! : CODE_FORMAT;
}

/** Returns the format of the file at `path`. A fragment may begin inside a string, so its tokens cannot be trusted. */
export function getFileFormat(path: string, extent: "whole" | "fragment"): TextFormat {
  const language = getFileLanguage(path);
  const { kind, listLiterals } = language ? getLanguageFormat(language) : UNKNOWN_FORMAT;
  const isTrusted = extent === "whole" || (kind === "data" && language !== "yaml");
  return {
    kind,
    listLiterals: isTrusted && !TASK_FILE.test(path) ? listLiterals : undefined,
    isCredentialFile: isCredentialPath(path.replaceAll("\\", "/")),
  };
}
