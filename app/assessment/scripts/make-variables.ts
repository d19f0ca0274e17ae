import { toAbsolutePath } from "../../text/paths.ts";
import { enumerateCandidates, MAX_CANDIDATES } from "./candidates.ts";
import type { CallContext, Choose } from "./definition.ts";
import {
  findReferenceEnd,
  FUNCTION_COSTS,
  mapWords,
  measureAffixCost,
  splitArguments,
  TEXT_FUNCTIONS,
} from "./make-text.ts";
import { getComputedValue } from "./task-planner.ts";

export const COMPUTED_VALUE = getComputedValue("make");
/** What is left of a command's output, a glob or an unknown variable after an expansion. */
export const COMPUTED_PART = /[$*]/;
/** The functions that leave an unknown word as unknown as it is. */
const SELECTING_FUNCTION = /^(?:strip|sort|subst|firstword|lastword|filter-out)$/;
/** The commands whose output the shell analysis works out. It would be taken for the result of a function on it. */
const PREDICTABLE_COMMAND =
  /\$\((?:echo|printf|dirname|basename|realpath|readlink|cd|git rev-parse --show)\b/;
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
  ".SHELLFLAGS": "-c",
  MAKEFLAGS: "",
  MFLAGS: "",
};

/** One value that a variable may have. Undefined if it may be unset. */
type Value = { text: string; isExpanded: boolean } | undefined;

interface Variable {
  /** The first is the value if the environment sets nothing. */
  values: Value[];
  origin: "default" | "environment" | "file" | "command line" | "override";
}

/** What one branch of a conditional has assigned. */
export interface BranchOutcome {
  changes: Map<string, Variable | undefined>;
  /** The variables that the environment must set for the branch to be taken. */
  requiredNames: string[];
}

export interface ExpansionHandlers {
  /** Called for each command that `$(shell)` runs. */
  onShell(command: string): void;
  /** Called for the text that `$(eval)` parses. */
  onEval(text: string): void;
}

/**
 * The variables of one run of make. What is only known at run time expands to shell syntax that says so: `${NAME}` for
 * an undefined variable, and `$(command)` for `$(shell command)`. A variable that is assigned under such a condition has
 * several values, and a text that uses it has several expansions.
 */
export class MakeVariables {
  /** The variables that were taken for empty because nothing sets them. Its reader clears it. */
  readonly unsetNames = new Set<string>();
  readonly #variables = new Map<string, Variable | undefined>();
  /** For each open branch, what the variables that it has assigned were before. */
  readonly #undoLogs: BranchOutcome["changes"][] = [];
  /** The commands of `$(shell)`. `$(eval)` expands the text that stands for their output a second time. */
  readonly #shellCommands = new Set<string>();
  readonly #context: CallContext;
  readonly #handlers: ExpansionHandlers;
  #choose: Choose = (_key, options) => options[0]!;
  /** The current expansion depends on a choice, so what it evaluates may not happen. */
  #hasChosen = false;
  #locals: ReadonlyMap<string, string> = new Map();
  #remainingLength = MAX_EXPANDED_LENGTH;
  /** The candidates after the first have a budget of their own, so that they cannot exhaust that of the first. */
  #remainingCandidateLength = MAX_EXPANDED_LENGTH / 2;
  #depth = 0;

  constructor(context: CallContext, handlers: ExpansionHandlers) {
    this.#context = context;
    this.#handlers = handlers;
    // Make never takes `SHELL` from the environment.
    for (const [name, text] of Object.entries(DEFAULT_VARIABLES)) this.setValue(name, text, "default");
    for (const [name, text] of context.variables)
      if (name !== "SHELL") this.setValue(name, text ?? `\${${name}}`, "environment");
    this.setValue("CURDIR", context.cwd);
    this.setValue(COMPUTED_VALUE.slice(2, -1), COMPUTED_VALUE, "default");
  }

  has(name: string): boolean {
    return this.#variables.get(name) !== undefined;
  }

  listNames(...origins: Variable["origin"][]): string[] {
    return [...this.#variables].flatMap(([name, variable]) =>
      variable && origins.includes(variable.origin) ? name : [],
    );
  }

  setValue(name: string, text: string, origin: Variable["origin"] = "file", isExpanded = true): void {
    this.#set(name, { values: [{ text, isExpanded }], origin });
  }

  /** Without `isCertain`, the earlier values stay possible. The operator `undefine` removes the variable. */
  assign(name: string, operator: string, text: string, isOverride = false, isCertain = true): void {
    if (operator === "!=") return this.assign(name, ":=", `$(shell ${text})`, isOverride, isCertain);
    const previous = this.#variables.get(name);
    const previousValues = previous?.values ?? [undefined];
    const keepsPrevious = !isCertain || this.#hasChosen;
    const { results, isComplete } = this.enumerate((): Value => {
      const old = operator === "+=" || operator === "?=" ? this.#choose(previous, previousValues) : undefined;
      if (operator === "undefine" || (operator === "?=" && old)) return old;
      const isExpanded = operator.startsWith(":") || old?.isExpanded === true;
      const value = isExpanded ? this.expand(text) : text;
      return { text: old ? `${old.text} ${value}` : value, isExpanded };
    });
    if (!isOverride && (previous?.origin === "command line" || previous?.origin === "override")) return;
    // In `A = $(eval A := …)$(A)`, the earlier value would refer to itself without end.
    const isMemo = previousValues.some((value) => value?.text.startsWith(`$(eval ${name}`));
    const keptValues = keepsPrevious && !isMemo ? previousValues : [];
    const values = limitValues([...keptValues, ...results], isComplete && !(keepsPrevious && isMemo));
    this.#set(name, values.some(Boolean) ? { values, origin: isOverride ? "override" : "file" } : undefined);
  }

  beginBranch(): void {
    this.#undoLogs.push(new Map());
  }

  /** Undoes the assignments since `beginBranch`, and returns them. */
  endBranch(): BranchOutcome["changes"] {
    const changes: BranchOutcome["changes"] = new Map();
    for (const [name, variable] of this.#undoLogs.pop()!) {
      changes.set(name, this.#variables.get(name));
      this.#variables.set(name, variable);
    }
    return changes;
  }

  /** Gives each variable the values that it has after any of `outcomes`. */
  mergeBranches(outcomes: BranchOutcome[]): void {
    const sorted = outcomes.toSorted((a, b) => a.requiredNames.length - b.requiredNames.length);
    for (const name of new Set(sorted.flatMap(({ changes }) => [...changes.keys()]))) {
      if (this.#context.files.isExpired()) return;
      const variables = sorted.map(({ changes }) =>
        (changes.has(name) ? changes : this.#variables).get(name),
      );
      // As for `?=`, a value that only the environment can supply is no candidate.
      const values = sorted.flatMap(({ requiredNames }, index) =>
        (variables[index]?.values ?? [undefined]).filter(
          (value) =>
            index === 0 ||
            !requiredNames.some((required) =>
              value ? new RegExp(`[({]${required}[)}]`).test(value.text) : name === required,
            ),
        ),
      );
      const origins = variables.map((variable) => variable?.origin);
      const origin = origins.every((other) => other === origins[0]) ? origins[0] : "file";
      this.#set(name, origin && { values: limitValues(values, true), origin });
    }
  }

  /** Calls `compute` for each combination of the values of the variables that it expands. */
  enumerate<Result>(compute: () => Result): { results: Result[]; isComplete: boolean } {
    const [outerChoose, hadChosen] = [this.#choose, this.#hasChosen];
    let isFirst = true;
    const { results, isComplete } = enumerateCandidates((choose): Result[] => {
      if (!isFirst && this.#remainingCandidateLength < 0) return [];
      const remainingLength = this.#remainingLength;
      this.#hasChosen = hadChosen;
      this.#choose = (key, options) => {
        this.#hasChosen ||= options.length > 1;
        return options.length > 1 ? choose(key, options) : options[0]!;
      };
      const result = compute();
      if (!isFirst) {
        this.#remainingCandidateLength -= remainingLength - this.#remainingLength;
        this.#remainingLength = remainingLength;
      }
      isFirst = false;
      return [result];
    });
    [this.#choose, this.#hasChosen] = [outerChoose, hadChosen];
    return { results: results.flat(), isComplete: isComplete && results.every(({ length }) => length > 0) };
  }

  /** Lists each result of `expandWithoutEnvironment`. `COMPUTED_VALUE` stands for those over the limit. */
  listExpansions(text: string, locals?: Record<string, string>): string[] {
    const { results, isComplete } = this.enumerate(() => this.expandWithoutEnvironment(text, locals));
    return [...new Set(results), ...(isComplete ? [] : [COMPUTED_VALUE])];
  }

  #set(name: string, variable: Variable | undefined): void {
    const undoLog = this.#undoLogs.at(-1);
    if (undoLog && !undoLog.has(name)) undoLog.set(name, this.#variables.get(name));
    this.#variables.set(name, variable);
  }

  /** Calls `callback`, and then undoes the assignments that it made to `names`. */
  withTemporaryValues(names: string[], callback: () => void): void {
    const saved = names.map((name) => [name, this.#variables.get(name)] as const);
    callback();
    for (const [name, variable] of saved) this.#variables.set(name, variable);
  }

  /** Call it within `enumerate`. `locals` holds automatic variables, or the parameters of `$(call)`. */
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
  expandWithoutEnvironment(text: string, locals?: Record<string, string>): string {
    return this.#removeUnset(this.expand(text, locals));
  }

  #removeUnset(text: string): string {
    return text.replaceAll(/\$\{(\w+)\}/g, (match, name: string) => {
      if (!this.isUnset(name)) return match;
      this.unsetNames.add(name);
      return "";
    });
  }

  /** Whether `${name}` in an expansion stands for a variable that was not set, and not for an unknown value. */
  isUnset(name: string): boolean {
    return !this.#context.variables.has(name) && (!this.has(name) || this.unsetNames.has(name));
  }

  /** Returns the value of `name`, unless it has several or is computed at run time. */
  getOnlyValue(name: string): string | undefined {
    const { results, isComplete } = this.enumerate(() => this.expand(`$(${name})`));
    return isComplete && new Set(results).size === 1 && !results[0]!.includes("$") ? results[0] : undefined;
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
    if (this.#shellCommands.has(reference) && !this.has(reference)) return `$(${reference})`;
    const call = /^([a-z-]+)\s+/.exec(reference);
    if (call) return this.#callFunction(call[1]!, reference.slice(call[0].length));
    const expanded = this.expand(reference);
    const [, name, from, to] = /^([^:]+):([^=]*)=(.*)$/.exec(expanded) ?? [];
    if (name === undefined) return this.#getValue(expanded);
    const prefix = from!.includes("%") ? "" : "%";
    return this.#transformText("patsubst", [prefix + from, prefix + to, this.#getValue(name)]);
  }

  #getValue(name: string, locals?: Record<string, string>): string {
    if (this.#locals.has(name)) return this.#locals.get(name)!;
    // `${A}` in a name is a variable that nothing sets.
    const actualName = this.#removeUnset(name);
    if (actualName.includes("$")) return COMPUTED_VALUE;
    const value = this.#chooseValue(actualName);
    if (value) return value.isExpanded ? value.text : this.expand(value.text, locals);
    if (!/^[a-z_]\w*$/i.test(actualName)) return "";
    this.unsetNames.add(actualName);
    return `\${${actualName}}`;
  }

  #chooseValue(name: string): Value {
    const variable = this.#variables.get(name);
    return variable && this.#choose(variable, variable.values);
  }

  /** Whether the expanded `text` is not empty. If that is only known at run time, it is a choice. */
  #isTrue(text: string): boolean {
    const value = this.#removeUnset(text).trim();
    return COMPUTED_PART.test(value) ? this.#choose(value, [true, false]) : value !== "";
  }

  #callFunction(name: string, argumentText: string): string {
    const { files, cwd, report } = this.#context;
    if (name === "shell") {
      const command = this.expand(argumentText).trim();
      this.#shellCommands.add(command);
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
    if (name === "if") return this.expand(this.#isTrue(this.expand(first)) ? second : rest.join(","));
    if (name === "or" || name === "and") {
      let value = "";
      for (const text of rawArgs) {
        const expanded = this.expandWithoutEnvironment(text).trim();
        value = this.#isTrue(expanded) ? expanded : "";
        if ((value !== "") === (name === "or")) break;
      }
      return value;
    }
    const args = rawArgs.map((text) => this.expand(text));
    const variableName = args[0]!.trim();
    if (name === "info" || name === "warning" || name === "error") return "";
    if (name === "call") return this.#getValue(variableName, Object.fromEntries(args.entries()));
    if (name === "value") return this.#chooseValue(variableName)?.text ?? "";
    if (name === "origin")
      return this.#chooseValue(variableName) ? this.#variables.get(variableName)!.origin : "undefined";
    if (name === "abspath" || name === "realpath")
      return mapWords(args[0], (word) => (word.includes("$") ? word : files.resolvePath(cwd, word)));
    if (name === "wildcard")
      return mapWords(args[0], (word) =>
        /[*?[$~]/.test(word) || files.exists(toAbsolutePath(cwd, word)) ? word : "",
      );
    if (Object.hasOwn(TEXT_FUNCTIONS, name)) return this.#transformText(name, args);
    report("task-not-understood", `$(${name})`);
    return COMPUTED_VALUE;
  }

  /** A glob, or the output of a command, stays as it is written only where the result is still at most that. */
  #transformText(name: string, args: string[]): string {
    const text = args.at(-1)!;
    const isComputed = this.#removeUnset(args.join(" ")).includes("$");
    if (
      isComputed &&
      (!SELECTING_FUNCTION.test(name) || (name === "subst" && PREDICTABLE_COMMAND.test(text)))
    )
      return COMPUTED_VALUE;
    const cost = FUNCTION_COSTS[name]?.(args) ?? 0;
    const result = this.#computeWithinBudget(cost, () => TEXT_FUNCTIONS[name]!(args));
    const isLost = isComputed ? result.trim() !== text.trim() : text.includes("*") && !result.includes("*");
    return isLost && name !== "strip" && name !== "sort" ? COMPUTED_VALUE : result;
  }
}

/** Removes duplicates. If there are too many, an unknown value stands for all but the first. */
function limitValues(values: Value[], isComplete: boolean): Value[] {
  const unique = [
    ...new Map(values.map((value) => [value && `${value.isExpanded}${value.text}`, value])).values(),
  ];
  return isComplete && unique.length <= MAX_CANDIDATES
    ? unique
    : [unique[0], { text: COMPUTED_VALUE, isExpanded: true }];
}
