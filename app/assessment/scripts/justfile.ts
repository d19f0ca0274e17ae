import { getBaseName } from "../../text/paths.ts";
import { MAX_CANDIDATES } from "./candidates.ts";
import { type CallContext, MAX_DEFINITIONS } from "./definition.ts";
import { getParentDirectory, readManifest } from "./script-files.ts";

const NAME = String.raw`[a-zA-Z_][\w-]*`;
/** An unclosed string extends to the end, or the search would restart at each escaped quote in it. */
const STRING = String.raw`'[^']*'|"(?:[^"\\]|\\.)*(?:"|\\?$)|\x60[^\x60]*\x60`;
const TOKEN = new RegExp(
  String.raw`'''.*?'''|""".*?"""|\x60{3}.*?\x60{3}|${STRING}|#[^\n]*|${NAME}(?:::${NAME})*|:=|&&|\S`,
  "gs",
);
/** One top-level statement: it continues over line breaks in strings and after a backslash. */
const STATEMENT = new RegExp(
  String.raw`(?:'''.*?'''|""".*?"""|\x60{3}.*?\x60{3}|${STRING}|#[^\n]*|\\\n|[^\n])*`,
  "sy",
);

const OPENING_BRACKET = /^[([{]$/;
const CLOSING_BRACKET = /^[)\]}]$/;
const PLATFORMS = /^(?:android|dragonfly|freebsd|linux|macos|netbsd|openbsd|unix|windows)$/;
const KNOWN_SETTINGS = new Set(
  `allow-duplicate-recipes allow-duplicate-variables default-list default-script dotenv-command dotenv-filename dotenv-load
  dotenv-path dotenv-required export fallback guards ignore-comments indentation lazy minimum-version no-cd
  no-exit-message positional-arguments quiet script-interpreter shell tempdir unstable windows-powershell windows-shell
  working-directory`.split(/\s+/),
);
const KNOWN_ATTRIBUTES = new Set(
  `arg cache confirm continue default doc dotenv env exit-message extension group metadata no-cd no-exit-message no-quiet
  parallel positional-arguments private script shell timestamp working-directory`.split(/\s+/),
);
const MODULE_NAMES = ["mod.just", "justfile", "Justfile", ".justfile"];

/** Each argument is a list of tokens. */
export interface JustAttribute {
  name: string;
  args: string[][];
}

export interface JustRecipe {
  name: string;
  path: string;
  parameters: { name: string; isVariadic: boolean; isExported: boolean; defaultValue?: string[] }[];
  /** Each argument is a list of tokens. */
  dependencies: { name: string; args: string[][]; order: "before" | "after" }[];
  attributes: JustAttribute[];
  /** Without their indentation. */
  lines: string[];
  firstLine: number;
}

/** The value of a variable or a setting. */
export interface JustAssignment {
  tokens: string[];
  path: string;
  line: number;
  isExported: boolean;
  /** It applies only on some operating systems. */
  isConditional: boolean;
}

export interface Justfile {
  path: string;
  /** A name may have one recipe for each operating system. */
  recipes: JustRecipe[];
  aliases: Map<string, string>;
  /** The assignments that may apply, by name. */
  variables: Map<string, JustAssignment[]>;
  settings: Map<string, JustAssignment[]>;
  /** The candidate paths of each module. */
  modules: Map<string, string[]>;
  texts: string[];
}

/** Returns the first of `attributes` whose meaning is not known. */
export function findUnknownAttribute(attributes: JustAttribute[]): JustAttribute | undefined {
  return attributes.find(({ name }) => !KNOWN_ATTRIBUTES.has(name) && !PLATFORMS.test(name));
}

export function tokenizeJust(text: string): string[] {
  return (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("#") && token !== "\\");
}

/** Reads the justfile at `path` and its imports. */
export function readJustfile(path: string, context: CallContext): Justfile {
  const justfile: Justfile = {
    path,
    recipes: [],
    aliases: new Map(),
    variables: new Map(),
    settings: new Map(),
    modules: new Map(),
    texts: [],
  };
  const paths = new Set([path]);
  for (const nextPath of paths) {
    const text =
      justfile.texts.length > MAX_DEFINITIONS
        ? context.report("script-limit", getBaseName(nextPath))
        : readManifest(nextPath, context);
    if (text === undefined) continue;
    justfile.texts.push(text);
    for (const importedPath of parseStatements(text, nextPath, justfile, context)) paths.add(importedPath);
  }
  return justfile;
}

/** Adds the statements of `text` to `justfile`, and returns the paths that it imports. */
function parseStatements(text: string, path: string, justfile: Justfile, context: CallContext): string[] {
  const { files, cwd, report } = context;
  const imports: string[] = [];
  const lines = text.split("\n");
  let attributes: JustAttribute[] = [];
  let recipe: JustRecipe | undefined;
  let indentation = "";
  for (let index = 0, offset = 0; index < lines.length; index++) {
    if (files.isExpired()) {
      report("script-timeout", getBaseName(path));
      break;
    }
    const line = lines[index]!;
    if (recipe && /^(?:\s|$)/.test(line)) {
      if (indentation === "" && line.trim() !== "") indentation = /^\s*/.exec(line)![0];
      recipe.lines.push(line.startsWith(indentation) ? line.slice(indentation.length) : line);
      offset += line.length + 1;
      continue;
    }
    const firstLine = index + 1;
    const tokens: string[] = [];
    // A statement also continues while a bracket is open.
    for (let depth = 0; ; index++) {
      STATEMENT.lastIndex = offset;
      const statement = STATEMENT.exec(text)![0];
      offset += statement.length + 1;
      index += statement.split("\n").length - 1;
      for (const token of tokenizeJust(statement)) {
        tokens.push(token);
        depth += Number(OPENING_BRACKET.test(token)) - Number(CLOSING_BRACKET.test(token));
      }
      if (depth <= 0 || offset >= text.length) break;
    }
    const [first, second = ""] = tokens;
    const assignmentIndex = tokens.indexOf(":=");
    recipe = undefined;
    if (first === undefined) continue;
    if (first === "[") {
      for (const [name = "", separator, ...rest] of splitTokens(tokens.slice(1, -1), ","))
        attributes.push({ name, args: splitTokens(separator === "(" ? rest.slice(0, -1) : rest, ",") });
      continue;
    }
    const platforms = attributes.map(({ name }) => name).filter((name) => PLATFORMS.test(name));
    const addAssignment = (map: Justfile["variables"], name: string, valueTokens: string[]): void => {
      if (platforms.join() === "windows" && cwd.startsWith("/")) return;
      const isConditional = platforms.length > 0;
      const assignment = {
        tokens: valueTokens,
        path,
        line: firstLine,
        isExported: first === "export",
        isConditional,
      };
      map.set(name, selectAssignments(map.get(name) ?? [], assignment, justfile.path));
    };
    const resolveLiteral = (token: string): string =>
      files.resolvePath(getParentDirectory(path), token.slice(1, -1));
    if (tokens.includes(":") && assignmentIndex < 0) {
      recipe = { ...parseRecipeHeader(tokens), path, attributes, lines: [], firstLine: index + 2 };
      justfile.recipes.push(recipe);
      indentation = "";
    } else if (first === "set" && second !== ":=") {
      if (KNOWN_SETTINGS.has(second)) addAssignment(justfile.settings, second, tokens.slice(3));
      else report("task-not-understood", `set ${second}`);
    } else if (first === "alias" && second !== ":=") justfile.aliases.set(second, tokens[3] ?? "");
    else if (assignmentIndex > 0 && tokens[assignmentIndex - 1] !== ")")
      addAssignment(justfile.variables, tokens[assignmentIndex - 1]!, tokens.slice(assignmentIndex + 1));
    else if (first === "import") {
      const importedPath = resolveLiteral(tokens.at(-1)!);
      if (second !== "?" || /[~$]/.test(importedPath) || files.exists(importedPath))
        imports.push(importedPath);
    } else if (first === "mod") {
      const [name = "", file] = tokens.slice(second === "?" ? 2 : 1);
      const stem = resolveLiteral(file ?? `"${name}"`);
      const filePaths = file === undefined ? [`${stem}.just`] : files.isDirectory(stem) ? [] : [stem];
      justfile.modules.set(name, [...filePaths, ...MODULE_NAMES.map((fileName) => `${stem}/${fileName}`)]);
    } else report("task-not-understood", `Line ${firstLine} of ${files.getDisplayPath(path)}`);
    attributes = [];
  }
  return imports;
}

/** An assignment overrides an earlier one of its own file, and the root file's overrides that of an import. */
function selectAssignments(
  earlier: JustAssignment[],
  assignment: JustAssignment,
  rootPath: string,
): JustAssignment[] {
  if (
    assignment.path !== rootPath &&
    earlier.some(({ path, isConditional }) => path === rootPath && !isConditional)
  )
    return earlier;
  const remaining = earlier.filter(({ path }) => assignment.isConditional || path !== assignment.path);
  // More than `MAX_CANDIDATES` are reported wherever they are used.
  return [...remaining.slice(0, MAX_CANDIDATES), assignment];
}

function parseRecipeHeader(tokens: string[]): Pick<JustRecipe, "name" | "parameters" | "dependencies"> {
  const colonIndex = tokens.indexOf(":");
  const [name = "", ...parameterTokens] = tokens.slice(tokens[0] === "@" ? 1 : 0, colonIndex);
  const parameters: JustRecipe["parameters"] = [];
  let isVariadic = false;
  let isDefaultValue = false;
  let isExported = false;
  for (const value of splitValues(parameterTokens)) {
    const token = value[0]!;
    if (isDefaultValue) parameters.at(-1)!.defaultValue = value;
    else if (token === "*" || token === "+") isVariadic = true;
    else if (token !== "$" && token !== "=") parameters.push({ name: token, isVariadic, isExported });
    isExported = token === "$";
    isDefaultValue = !isDefaultValue && token === "=" && parameters.length > 0;
  }
  const dependencies: JustRecipe["dependencies"] = [];
  let order: "before" | "after" = "before";
  // In `a (b "x")`, the parenthesis starts the next dependency, and is not a call.
  for (const value of splitValues(tokens.slice(colonIndex + 1), false)) {
    const [dependencyName = "", ...argumentTokens] = value[0] === "(" ? value.slice(1, -1) : value;
    if (dependencyName === "&&") order = "after";
    else dependencies.push({ name: dependencyName, args: splitValues(argumentTokens), order });
  }
  return { name, parameters, dependencies };
}

/** Splits `tokens` into values: one token, an expression in brackets or, with `hasCalls`, a function call. */
export function splitValues(tokens: string[], hasCalls = true): string[][] {
  const values: string[][] = [];
  for (let start = 0, end = 0; start < tokens.length; start = end) {
    if (hasCalls && /^\w/.test(tokens[start]!) && tokens[start + 1] === "(") end++;
    let depth = 0;
    do {
      if (OPENING_BRACKET.test(tokens[end]!)) depth++;
      else if (CLOSING_BRACKET.test(tokens[end]!)) depth--;
      end++;
    } while (depth > 0 && end < tokens.length);
    values.push(tokens.slice(start, end));
  }
  return values;
}

export function splitTokens(tokens: string[], separator: string): string[][] {
  const groups: string[][] = [[]];
  for (const value of splitValues(tokens)) {
    if (value[0] === separator) groups.push([]);
    else for (const token of value) groups.at(-1)!.push(token);
  }
  return groups;
}
