import { getBaseName, toAbsolutePath } from "../../text/paths.ts";
import type { CallContext } from "./definition.ts";

const MAX_EXPANSION_DEPTH = 24;
const MAX_EXPANDED_LENGTH = 2 * 1024 * 1024;
/** The cost of one reference, in characters, so that references to empty variables are bounded too. */
const REFERENCE_COST = 16;
const DEFAULT_VARIABLES = {
  MAKE: "make",
  RM: "rm -f",
  CC: "cc",
  CXX: "g++",
  CPP: "cc -E",
  AR: "ar",
  AS: "as",
  LD: "ld",
  SHELL: "/bin/sh",
  MAKEFLAGS: "",
  MFLAGS: "",
};

type TextFunction = (args: string[]) => string;

/** The functions whose arguments are all expanded first. */
const TEXT_FUNCTIONS: Record<string, TextFunction> = {
  subst: ([from = "", to = "", text = ""]) => (from ? text.split(from).join(to) : text),
  patsubst: ([from = "", to = "", text]) =>
    mapWords(text, (word) => substitutePattern(from.trim(), to.trim(), word)),
  addprefix: ([prefix = "", text]) => mapWords(text, (word) => prefix.trim() + word),
  addsuffix: ([suffix = "", text]) => mapWords(text, (word) => word + suffix.trim()),
  strip: ([text]) => splitMakeWords(text).join(" "),
  sort: ([text]) => [...new Set(splitMakeWords(text))].sort().join(" "),
  dir: ([text]) => mapWords(text, (word) => word.slice(0, word.lastIndexOf("/") + 1) || "./"),
  notdir: ([text]) => mapWords(text, getBaseName),
  basename: ([text]) => mapWords(text, (word) => word.replace(/\.[^./]*$/, "")),
  firstword: ([text]) => splitMakeWords(text)[0] ?? "",
  lastword: ([text]) => splitMakeWords(text).at(-1) ?? "",
  word: ([index, text]) => splitMakeWords(text)[Number(index) - 1] ?? "",
  findstring: ([part = "", text = ""]) => (text.includes(part) ? part : ""),
  filter: ([patterns, text]) => filterWords(patterns, text, true),
  "filter-out": ([patterns, text]) => filterWords(patterns, text, false),
  info: () => "",
  warning: () => "",
  error: () => "",
};

/** The cost, in characters, of the functions whose work is a product of their arguments. It is deducted first. */
const FUNCTION_COSTS: Record<string, (args: string[]) => number> = {
  subst: ([from = "", to = "", text = ""]) => (from ? (text.split(from).length - 1) * to.length : 0),
  patsubst: ([from = "", to = "", text]) => (from.length + to.length) * splitMakeWords(text).length,
  addprefix: measureAffixCost,
  addsuffix: measureAffixCost,
  filter: measureFilterCost,
  "filter-out": measureFilterCost,
};

export interface ExpansionHandlers {
  /** Called for each command that `$(shell)` runs. */
  onShell(command: string): void;
  /** Called for the text that `$(eval)` parses. */
  onEval(text: string): void;
}

/**
 * The variables of one run of make. What is only known at run time expands to shell syntax that says so: `${NAME}` for
 * an undefined variable, and `$(command)` for `$(shell command)`.
 */
export class MakeVariables {
  readonly #values = new Map<string, { text: string; isExpanded: boolean }>();
  readonly #commandLineNames = new Set<string>();
  readonly #context: CallContext;
  readonly #handlers: ExpansionHandlers;
  #locals: ReadonlyMap<string, string> = new Map();
  #remainingLength = MAX_EXPANDED_LENGTH;
  #depth = 0;

  constructor(context: CallContext, handlers: ExpansionHandlers) {
    this.#context = context;
    this.#handlers = handlers;
    for (const [name, text] of [...Object.entries(DEFAULT_VARIABLES), ...context.variables])
      this.setValue(name, text ?? `\${${name}}`);
    this.setValue("CURDIR", context.cwd);
  }

  has(name: string): boolean {
    return this.#values.has(name);
  }

  setValue(name: string, text: string): void {
    this.#values.set(name, { text, isExpanded: true });
  }

  /** Sets a variable that the Makefile can change only with `override`. */
  setFromCommandLine(name: string, text: string, isExpanded: boolean): void {
    this.#values.set(name, { text, isExpanded });
    this.#commandLineNames.add(name);
  }

  assign(name: string, operator: string, text: string, isOverride = false): void {
    const previous = this.#values.get(name);
    if (operator === "!=") return this.assign(name, ":=", `$(shell ${text})`, isOverride);
    const isExpanded = operator.startsWith(":") || (operator === "+=" && previous?.isExpanded === true);
    const value = isExpanded ? this.expand(text) : text;
    if ((this.#commandLineNames.has(name) && !isOverride) || (operator === "?=" && previous)) return;
    this.#values.set(name, {
      text: operator === "+=" && previous ? `${previous.text} ${value}` : value,
      isExpanded,
    });
  }

  /** Calls `callback`, and then undoes the assignments that it made to `names`. */
  withTemporaryValues(names: string[], callback: () => void): void {
    const saved = names.map((name) => [name, this.#values.get(name)] as const);
    callback();
    for (const [name, value] of saved) {
      if (value) this.#values.set(name, value);
      else this.#values.delete(name);
    }
  }

  /** `locals` holds automatic variables, or the parameters of `$(call)`. */
  expand(text: string, locals?: Record<string, string>): string {
    if (!text.includes("$")) return text;
    if (this.#depth > MAX_EXPANSION_DEPTH) return this.#reportLimit();
    const outerLocals = this.#locals;
    if (locals) this.#locals = new Map([...outerLocals, ...Object.entries(locals)]);
    this.#depth++;
    let result = "";
    let offset = 0;
    for (let start; (start = text.indexOf("$", offset)) >= 0;) {
      const isEnclosed = /[({]/.test(text.charAt(start + 1));
      const end = isEnclosed ? findReferenceEnd(text, start) : start + 2;
      const reference = isEnclosed ? text.slice(start + 2, end - 1) : text.charAt(start + 1);
      const value =
        this.#remainingLength < 0
          ? this.#reportLimit()
          : reference === "$"
            ? "$"
            : this.#expandReference(reference);
      this.#remainingLength -= value.length + REFERENCE_COST;
      result += text.slice(offset, start) + value;
      offset = end;
    }
    this.#depth--;
    this.#locals = outerLocals;
    return result + text.slice(offset);
  }

  /** Like `expand`, but takes each undefined variable for empty, as make does unless the environment sets it. */
  expandWithoutEnvironment(text: string): string {
    return this.expand(text).replaceAll(/\$\{(\w+)\}/g, (match, name: string) =>
      this.has(name) ? match : "",
    );
  }

  /** Deducts `cost`, and returns the result of `compute` unless that exceeds `MAX_EXPANDED_LENGTH`. */
  #computeWithinBudget(cost: number, compute: () => string): string {
    this.#remainingLength -= cost;
    return this.#remainingLength < 0 ? this.#reportLimit() : compute();
  }

  #reportLimit(): string {
    this.#context.report("script-limit", "a variable of the Makefile");
    return "${UNEXPANDED}";
  }

  #expandReference(reference: string): string {
    const call = /^([a-z-]+)\s+/.exec(reference);
    if (call) return this.#callFunction(call[1]!, reference.slice(call[0].length));
    const expanded = this.expand(reference);
    const [, name, from, to] = /^([^:]+):([^=]*)=(.*)$/.exec(expanded) ?? [];
    if (name === undefined) return this.#getValue(expanded);
    const prefix = from!.includes("%") ? "" : "%";
    const value = this.#getValue(name);
    return this.#computeWithinBudget(FUNCTION_COSTS.patsubst!([from!, to!, value]), () =>
      mapWords(value, (word) => substitutePattern(prefix + from, prefix + to, word)),
    );
  }

  #getValue(name: string, locals?: Record<string, string>): string {
    const value = this.#values.get(name);
    if (this.#locals.has(name)) return this.#locals.get(name)!;
    if (value) return value.isExpanded ? value.text : this.expand(value.text, locals);
    return /^[a-z_]\w*$/i.test(name) ? `\${${name}}` : "";
  }

  #callFunction(name: string, argumentText: string): string {
    const { files, cwd } = this.#context;
    if (name === "shell") {
      const command = this.expand(argumentText).trim();
      this.#handlers.onShell(command);
      return command === "pwd" ? cwd : `$(${command})`;
    }
    if (name === "eval") {
      this.#handlers.onEval(this.expand(argumentText));
      return "";
    }
    const rawArgs = splitArguments(argumentText);
    const [first = "", second = "", ...rest] = rawArgs;
    if (name === "foreach") {
      const words = this.expand(second);
      const body = rest.join(",");
      return this.#computeWithinBudget(measureAffixCost([body, words]), () =>
        mapWords(words, (word) => this.expand(body, { [first.trim()]: word })),
      );
    }
    if (name === "if")
      return this.expand(this.expandWithoutEnvironment(first).trim() ? second : rest.join(","));
    if (name === "or")
      return rawArgs.map((text) => this.expandWithoutEnvironment(text).trim()).find(Boolean) ?? "";
    const args = rawArgs.map((text) => this.expand(text));
    if (name === "call") return this.#getValue(args[0]!.trim(), Object.fromEntries(args.entries()));
    if (name === "abspath" || name === "realpath")
      return mapWords(args[0], (word) => (word.includes("$") ? word : files.resolvePath(cwd, word)));
    if (name === "wildcard")
      return mapWords(args[0], (word) =>
        /[*?[$]/.test(word) || files.exists(toAbsolutePath(cwd, word)) ? word : "",
      );
    if (!Object.hasOwn(TEXT_FUNCTIONS, name)) return `$(${name} ${args.join(",")})`;
    return this.#computeWithinBudget(FUNCTION_COSTS[name]?.(args) ?? 0, () => TEXT_FUNCTIONS[name]!(args));
  }
}

/** Returns the offset after the bracket that closes the reference at `start`. */
export function findReferenceEnd(text: string, start: number): number {
  const opening = text.charAt(start + 1);
  const closing = opening === "(" ? ")" : "}";
  for (let index = start + 1, depth = 0; index < text.length; index++) {
    if (text[index] === opening) depth++;
    else if (text[index] === closing && --depth === 0) return index + 1;
  }
  return text.length;
}

/** Returns the index of the first of `characters` that is outside every reference, or -1. */
export function findOutsideReferences(text: string, characters: string, start = 0): number {
  for (let index = start; index < text.length; index++) {
    if (text[index] === "$" && /[({]/.test(text.charAt(index + 1))) index = findReferenceEnd(text, index) - 1;
    else if (characters.includes(text[index]!)) return index;
  }
  return -1;
}

export function splitArguments(text: string): string[] {
  const args = [];
  let start = 0;
  for (let end; (end = findOutsideReferences(text, ",", start)) >= 0; start = end + 1)
    args.push(text.slice(start, end));
  return [...args, text.slice(start)];
}

/** Splits at whitespace, but keeps the command of a `$(shell)` in one word. */
export function splitMakeWords(text = ""): string[] {
  const words = [];
  let start = 0;
  for (let end; (end = findOutsideReferences(text, " \t\n", start)) >= 0; start = end + 1)
    words.push(text.slice(start, end));
  return [...words, text.slice(start)].filter(Boolean);
}

/** Returns the part of `word` that the `%` of `pattern` matches, or undefined if it does not match. */
export function matchStem(pattern: string, word: string): string | undefined {
  const [prefix = "", suffix] = pattern.split("%");
  if (suffix === undefined) return pattern === word ? "" : undefined;
  const isMatch = word.length >= pattern.length - 1 && word.startsWith(prefix) && word.endsWith(suffix);
  return isMatch ? word.slice(prefix.length, word.length - suffix.length) : undefined;
}

function substitutePattern(from: string, to: string, word: string): string {
  const stem = matchStem(from, word);
  return stem === undefined ? word : to.replace("%", () => stem);
}

function filterWords(
  patternText: string | undefined,
  text: string | undefined,
  keepsMatches: boolean,
): string {
  const words = new Set(splitMakeWords(patternText));
  const patterns = listPatterns(patternText);
  return mapWords(text, (word) =>
    (words.has(word) || patterns.some((pattern) => matchStem(pattern, word) !== undefined)) === keepsMatches
      ? word
      : "",
  );
}

function listPatterns(text: string | undefined): string[] {
  return splitMakeWords(text).filter((word) => word.includes("%"));
}

function measureFilterCost([patternText, text]: string[]): number {
  return listPatterns(patternText).join("").length * splitMakeWords(text).length;
}

function measureAffixCost([affix = "", text]: string[]): number {
  return affix.length * splitMakeWords(text).length;
}

function mapWords(text: string | undefined, callback: (word: string) => string): string {
  return splitMakeWords(text).map(callback).filter(Boolean).join(" ");
}
