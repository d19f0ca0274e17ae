import { getBaseName } from "../../text/paths.ts";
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

export interface JustRecipe {
  name: string;
  path: string;
  parameters: { name: string; isVariadic: boolean; defaultValue?: string[] }[];
  /** Each argument is a list of tokens. */
  dependencies: { name: string; args: string[][]; order: "before" | "after" }[];
  /** The tokens of each attribute, by name. */
  attributes: Map<string, string[]>;
  /** Without their indentation. */
  lines: string[];
  firstLine: number;
}

export interface Justfile {
  directory: string;
  /** A name may have one recipe for each operating system. */
  recipes: JustRecipe[];
  aliases: Map<string, string>;
  variables: Map<string, { tokens: string[]; path: string; line: number; isExported: boolean }>;
  settings: Map<string, string[]>;
  /** The candidate paths of each module. */
  modules: Map<string, string[]>;
  texts: string[];
}

export function tokenizeJust(text: string): string[] {
  return (text.match(TOKEN) ?? []).filter((token) => !token.startsWith("#") && token !== "\\");
}

/** Reads the justfile at `path` and its imports. */
export function readJustfile(path: string, context: CallContext): Justfile {
  const justfile: Justfile = {
    directory: getParentDirectory(path),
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
    for (const name of parseStatements(text, nextPath, justfile, context))
      paths.add(context.files.resolvePath(getParentDirectory(nextPath), name));
  }
  return justfile;
}

/** Adds the statements of `text` to `justfile`, and returns the paths that it imports. */
function parseStatements(text: string, path: string, justfile: Justfile, context: CallContext): string[] {
  const imports: string[] = [];
  const lines = text.split("\n");
  let attributes = new Map<string, string[]>();
  let recipe: JustRecipe | undefined;
  let indentation = "";
  for (let index = 0, offset = 0; index < lines.length; index++) {
    if (context.files.isExpired()) {
      context.report("script-timeout", getBaseName(path));
      break;
    }
    const line = lines[index]!;
    if (recipe && /^(?:\s|$)/.test(line)) {
      if (indentation === "" && line.trim() !== "") indentation = /^\s*/.exec(line)![0];
      recipe.lines.push(line.startsWith(indentation) ? line.slice(indentation.length) : line);
      offset += line.length + 1;
      continue;
    }
    STATEMENT.lastIndex = offset;
    const statement = STATEMENT.exec(text)![0];
    const firstLine = index + 1;
    offset += statement.length + 1;
    index += statement.split("\n").length - 1;
    const tokens = tokenizeJust(statement);
    const [first, second = ""] = tokens;
    const assignmentIndex = tokens.indexOf(":=");
    recipe = undefined;
    if (first === undefined) continue;
    if (first === "[") {
      for (const [name = "", ...rest] of splitTokens(tokens.slice(1, -1), ","))
        attributes.set(
          name,
          rest.filter((token) => /^["']/.test(token)),
        );
      continue;
    }
    if (tokens.includes(":") && assignmentIndex < 0) {
      recipe = { ...parseRecipeHeader(tokens), path, attributes, lines: [], firstLine: index + 2 };
      justfile.recipes.push(recipe);
      indentation = "";
    } else if (first === "set" && second !== ":=") justfile.settings.set(second, tokens.slice(3));
    else if (first === "alias" && second !== ":=") justfile.aliases.set(second, tokens[3] ?? "");
    else if (assignmentIndex > 0)
      justfile.variables.set(tokens[assignmentIndex - 1]!, {
        tokens: tokens.slice(assignmentIndex + 1),
        path,
        line: firstLine,
        isExported: first === "export",
      });
    else if (first === "import") imports.push(tokens.at(-1)!.slice(1, -1));
    else if (first === "mod") {
      const [name = "", file] = tokens.slice(second === "?" ? 2 : 1);
      const stem = file?.slice(1, -1) ?? name;
      justfile.modules.set(name, [
        ...(stem.endsWith("just") ? [stem] : [`${stem}.just`]),
        `${stem}/mod.just`,
        `${stem}/justfile`,
        `${stem}/.justfile`,
      ]);
    }
    attributes = new Map();
  }
  return imports;
}

function parseRecipeHeader(tokens: string[]): Pick<JustRecipe, "name" | "parameters" | "dependencies"> {
  const colonIndex = tokens.indexOf(":");
  const [name = "", ...parameterTokens] = tokens.slice(tokens[0] === "@" ? 1 : 0, colonIndex);
  const parameters: JustRecipe["parameters"] = [];
  let isVariadic = false;
  let isDefaultValue = false;
  for (const value of splitValues(parameterTokens)) {
    const token = value[0]!;
    if (isDefaultValue) parameters.at(-1)!.defaultValue = value;
    else if (token === "*" || token === "+") isVariadic = true;
    else if (token !== "$" && token !== "=") parameters.push({ name: token, isVariadic });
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

/** Splits `tokens` into values: one token, a parenthesized expression or, with `hasCalls`, a function call. */
export function splitValues(tokens: string[], hasCalls = true): string[][] {
  const values: string[][] = [];
  for (let start = 0, end = 0; start < tokens.length; start = end) {
    if (hasCalls && /^\w/.test(tokens[start]!) && tokens[start + 1] === "(") end++;
    let depth = 0;
    do {
      if (tokens[end] === "(") depth++;
      else if (tokens[end] === ")") depth--;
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
