import { getBaseName } from "../../text/paths.ts";
import { type CallContext, MAX_DEFINITIONS, MAX_DEPTH, type Step } from "./definition.ts";
import { findOutsideReferences, splitArguments, splitMakeWords } from "./make-text.ts";
import { type BranchOutcome, COMPUTED_PART, MakeVariables } from "./make-variables.ts";
import { getParentDirectory, readManifest } from "./script-files.ts";
import { expandPathPattern } from "./workspaces.ts";

const ASSIGNMENT =
  /^((?:(?:export|override|private)\s+)*)((?:[^\s:=+?!$]|\$[({][^)}]*[)}])+)\s*(:{0,3}=|[+?!]=)\s*(.*)$/s;
const DEFINE = /^((?:(?:export|override)\s+)*)define\s+([^\s:=+?!]+)\s*(:{0,3}=|[+?!]=)?/;
const CONDITIONAL = /^(else\s+)?if(n?)(eq|def)\b\s*(.*)$/s;

export interface MakeRule {
  path: string;
  /** Those after a `|` only order the targets. */
  prerequisites: string[];
  /** `prerequisites` are expanded again for each target. */
  hasSecondExpansion?: boolean;
  /** Not yet expanded. The rules of one line with several targets share it. */
  recipe: { text: string; line: number }[];
  /** False under a condition that may not hold. */
  isCertain: boolean;
  /** The target pattern of a static pattern rule. */
  pattern?: string;
}

/** An assignment that holds for one target, or for a pattern of targets, and their prerequisites. */
interface TargetAssignment {
  name: string;
  operator: string;
  text: string;
  modifiers: string;
  /** False under a condition that may not hold. */
  isCertain: boolean;
}

/** An open conditional. */
interface Conditional {
  /** Whether the current branch may be taken, and whether it certainly is. Both take the enclosing branches into account. */
  isPossible: boolean;
  isCertain: boolean;
  /** The variables that the environment must set for the current branch to be taken. */
  requiredNames: string[];
  /** The same, for the `else` of the branches so far. */
  remainder: Pick<Conditional, "isPossible" | "isCertain" | "requiredNames">;
  outcomes: BranchOutcome[];
}

/** The rules and variables of a Makefile and its includes. Nothing is executed. */
export class Makefile {
  readonly variables: MakeVariables;
  readonly rules = new Map<string, MakeRule[]>();
  readonly targetAssignments = new Map<string, TargetAssignment[]>();
  readonly exportedNames = new Set<string>();
  readonly unexportedNames = new Set<string>();
  /** The commands of `$(shell)` and `!=`, by file. */
  readonly shellSteps = new Map<string, Step[]>();
  /** The text of each file that was read, and the names of the includes that make may rebuild. */
  readonly texts: string[] = [];
  readonly includedNames: string[] = [];
  /** The directories of `vpath` directives, by pattern. */
  readonly searchPaths = new Map<string, string[]>();
  /** The targets that may be the first. */
  readonly firstTargets = new Set<string>();
  exportsAll = false;
  /** The line that is being read or expanded. */
  position = { path: "", line: 0 };
  readonly #context: CallContext;
  readonly #openPaths: string[] = [];
  readonly #conditionals: Conditional[] = [];
  #hasCertainFirstTarget = false;

  constructor(context: CallContext) {
    this.#context = context;
    this.variables = new MakeVariables(context, {
      onShell: (text) => this.#recordShellStep(text),
      onEval: (text) => this.parseText(text, this.position.path, this.position.line),
    });
  }

  readFile(name: string, isOptional = false): void {
    const { files, cwd, report } = this.#context;
    const path = files.resolvePath(cwd, name);
    this.includedNames.push(name);
    if (
      this.#openPaths.includes(path) ||
      (isOptional && !files.findFile(getParentDirectory(path), [getBaseName(path)]))
    )
      return;
    if (this.#openPaths.length > MAX_DEPTH || this.texts.length > MAX_DEFINITIONS)
      return report("script-limit", name);
    const text = readManifest(path, this.#context);
    if (text === undefined) return;
    this.texts.push(text);
    this.variables.setValue("MAKEFILE_LIST", this.includedNames.join(" "));
    this.#openPaths.push(path);
    this.parseText(text, path);
    this.#openPaths.pop();
  }

  #recordShellStep(text: string): void {
    const { path, line } = this.position;
    const steps = this.shellSteps.get(path) ?? [];
    if (steps.length > MAX_DEFINITIONS) this.#context.report("script-limit", "$(shell)");
    else if (!steps.some((step) => step.text === text))
      steps.push({ text, language: "bash", line, isOneLine: true });
    this.shellSteps.set(path, steps);
  }

  /** `fixedLine` is the line of the `$(eval)` that produced `text`. */
  parseText(text: string, path: string, fixedLine?: number): void {
    const lines = text.split("\n");
    const outerDepth = this.#conditionals.length;
    let recipe: MakeRule["recipe"] | undefined;
    for (let index = 0; index < lines.length; index++) {
      if (this.#context.files.isExpired()) {
        this.#context.report("script-timeout", getBaseName(path));
        break;
      }
      const line = fixedLine ?? index + 1;
      const firstIndex = index;
      while (lines[index]!.endsWith("\\") && index + 1 < lines.length) index++;
      const source = lines.slice(firstIndex, index + 1).join("\n");
      const { isPossible = true } = this.#conditionals.at(-1) ?? {};
      this.position = { path, line };
      const recipePrefix =
        (this.variables.has(".RECIPEPREFIX") && this.variables.listExpansions("$(.RECIPEPREFIX)")[0]![0]) ||
        "\t";
      if (recipe && source.startsWith(recipePrefix)) {
        if (isPossible) recipe.push({ text: source.slice(1).replaceAll(`\n${recipePrefix}`, "\n"), line });
        continue;
      }
      const joined = source.replaceAll(/\\\n\s*/g, " ");
      const statement = stripComment(joined).trim();
      if (statement === "" || this.#updateConditionals(statement, outerDepth)) continue;
      const [, modifiers, name, operator = "="] = DEFINE.exec(statement) ?? [];
      if (name !== undefined) {
        const bodyStart = index + 1;
        for (let depth = 1; depth > 0 && index + 1 < lines.length;) {
          const bodyLine = lines[++index]!;
          if (!bodyLine.startsWith(recipePrefix))
            depth += Number(DEFINE.test(bodyLine.trim())) - Number(/^\s*endef\b/.test(bodyLine));
        }
        if (isPossible) this.#assign(modifiers!, name, operator, lines.slice(bodyStart, index).join("\n"));
      } else if (isPossible) recipe = this.#parseStatement(statement, joined);
    }
    while (this.#conditionals.length > outerDepth) this.#updateConditionals("endif", outerDepth);
  }

  /** Returns whether `statement` is a conditional directive. Those below `outerDepth` belong to another text. */
  #updateConditionals(statement: string, outerDepth: number): boolean {
    const [, elseKeyword, negation, test, operands] = CONDITIONAL.exec(statement) ?? [];
    if (!test && statement !== "else" && statement !== "endif") return false;
    const { variables } = this;
    const isContinuation = !test || elseKeyword !== undefined;
    if (isContinuation && this.#conditionals.length === outerDepth) return true;
    const previous = isContinuation ? this.#conditionals.pop() : undefined;
    const { isPossible = true, isCertain = true } = previous?.remainder ?? this.#conditionals.at(-1) ?? {};
    const { outcomes = [], remainder: { requiredNames = [] } = {} } = previous ?? {};
    if (previous?.isPossible)
      outcomes.push({ changes: variables.endBranch(), requiredNames: previous.requiredNames });
    if (statement === "endif") {
      variables.mergeBranches(isPossible ? [...outcomes, { changes: new Map(), requiredNames }] : outcomes);
      return true;
    }
    const { results, unsetNames } =
      test && isPossible
        ? this.#evaluateCondition(test, operands!)
        : { results: [!negation], unsetNames: [] };
    const describeBranch = (isTaken: boolean): Conditional["remainder"] => {
      const isExpected = results.includes(isTaken !== Boolean(negation));
      return {
        isPossible: isPossible && (isExpected || unsetNames.length > 0),
        isCertain: isCertain && isExpected && results.length === 1 && unsetNames.length === 0,
        requiredNames: isExpected ? requiredNames : [...requiredNames, ...unsetNames].slice(0, MAX_DEPTH),
      };
    };
    const branch = describeBranch(true);
    this.#conditionals.push({ ...branch, remainder: describeBranch(false), outcomes });
    if (branch.isPossible) variables.beginBranch();
    return true;
  }

  /** Returns what the condition may be unless the environment sets one of `unsetNames`. */
  #evaluateCondition(test: string, operands: string): { results: boolean[]; unsetNames: string[] } {
    const { variables } = this;
    const comparands = operands.startsWith("(")
      ? splitArguments(operands.slice(1, -1))
      : Array.from(operands.matchAll(/(["'])(.*?)\1/g), (match) => match[2]!);
    const texts = test === "def" ? [`$(value ${operands})$(if $(${operands}),)`] : comparands;
    variables.unsetNames.clear();
    const { results, isComplete } = variables.enumerate(() => {
      const [left = "", right = ""] = texts.map((text) => variables.expandWithoutEnvironment(text).trim());
      return COMPUTED_PART.test(left + right)
        ? [true, false]
        : [test === "def" ? left !== "" : left === right];
    });
    // Only Windows sets `OS`.
    if (this.#context.cwd.startsWith("/")) variables.unsetNames.delete("OS");
    return {
      results: isComplete ? [...new Set(results.flat())] : [true, false],
      unsetNames: [...variables.unsetNames],
    };
  }

  #assign(modifiers: string, nameText: string, operator: string, text: string): void {
    const names = this.variables.listExpansions(nameText);
    for (const name of names) {
      if (name.includes("$")) this.#reportStatement();
      if (modifiers.includes("export")) this.exportedNames.add(name);
      this.variables.assign(name, operator, text, modifiers.includes("override"), names.length === 1);
    }
  }

  #reportStatement(): void {
    const { files, report } = this.#context;
    report(
      "task-not-understood",
      `Line ${this.position.line} of ${files.getDisplayPath(this.position.path)}`,
    );
  }

  /** Lists the words that `text` may expand to. */
  #expandWords(text: string): string[] {
    const [first = [], ...others] = this.variables.listExpansions(text).map(splitMakeWords);
    return others.length === 0 ? first : [...new Set([first, ...others].flat())];
  }

  /** Returns the recipe that the following lines continue, if `statement` is a rule. `source` still has its comment. */
  #parseStatement(statement: string, source: string): MakeRule["recipe"] | undefined {
    const [, modifiers = "", name, operator = "", value = ""] = ASSIGNMENT.exec(statement) ?? [];
    const [, directive, operands = ""] =
      /^([-s]?include|export|unexport|vpath|(?:override\s+)?undefine)(?:\s+(?!:)(.*))?$/s.exec(statement) ??
      [];
    if (name !== undefined) this.#assign(modifiers, name, operator, value);
    else if (!directive) return this.#parseRule(statement, source);
    else if (directive.endsWith("undefine")) this.#assign(directive, operands, "undefine", "");
    else if (directive === "export" && operands === "") this.exportsAll = true;
    else {
      const words = this.#expandWords(operands);
      for (const [index, word] of words.entries()) {
        if (directive === "export") this.exportedNames.add(word);
        else if (directive === "unexport") this.unexportedNames.add(word);
        else if (directive !== "vpath") this.include(word, directive !== "include");
        else if (index > 0) appendEntry(this.searchPaths, words[0]!, word);
      }
    }
    return undefined;
  }

  include(name: string, isOptional: boolean): void {
    // An optional include is usually a list of dependencies that the compiler writes.
    if (name.includes("$"))
      return isOptional
        ? this.#reportStatement()
        : this.#context.report("script-computed", `include ${name}`);
    for (const path of name.includes("*")
      ? expandPathPattern(this.#context.cwd, name, this.#context)
      : [name])
      this.readFile(path, isOptional);
  }

  #parseRule(statement: string, source: string): MakeRule["recipe"] | undefined {
    const { path, line } = this.position;
    const { isCertain = true } = this.#conditionals.at(-1) ?? {};
    const expandNames = (text: string): string[] =>
      this.#expandWords(text).map((name) => name.replace(/^\.\//, ""));
    const colonIndex = findOutsideReferences(statement, ":");
    const targets = expandNames(
      colonIndex < 0 ? statement : statement.slice(0, colonIndex).replace(/&$/, ""),
    );
    if (colonIndex < 0) {
      // A `$(shell)` on a line of its own prints nothing, or make would fail.
      if (targets.some((word) => !word.startsWith("$("))) this.#reportStatement();
      return undefined;
    }
    const isDoubleColon = statement[colonIndex + 1] === ":";
    const start = colonIndex + (isDoubleColon ? 2 : 1);
    const [, modifiers = "", name, operator = "", text = ""] =
      ASSIGNMENT.exec(statement.slice(start).trim()) ?? [];
    if (name !== undefined && !name.includes(";")) {
      for (const target of targets)
        appendEntry(this.targetAssignments, target, { name, operator, text, modifiers, isCertain });
      return undefined;
    }
    const semicolonIndex = findOutsideReferences(statement, ";", start);
    const header = statement.slice(start, semicolonIndex < 0 ? undefined : semicolonIndex);
    const patternEnd = findOutsideReferences(header, ":");
    const recipe =
      semicolonIndex < 0 ? [] : [{ text: source.slice(findOutsideReferences(source, ";") + 1), line }];
    const prerequisites = expandNames(header.slice(patternEnd + 1).replace("|", " | "));
    const rule = {
      path,
      prerequisites,
      recipe,
      isCertain,
      pattern: patternEnd < 0 ? undefined : expandNames(header.slice(0, patternEnd))[0],
      hasSecondExpansion: this.rules.has(".SECONDEXPANSION") && header.includes("$$"),
    };
    for (const target of targets) appendEntry(this.rules, target, rule);
    const firstTarget = this.#hasCertainFirstTarget
      ? undefined
      : targets.find((target) => !/^\.[^/]*$|%/.test(target));
    if (firstTarget !== undefined) this.firstTargets.add(firstTarget);
    this.#hasCertainFirstTarget ||= firstTarget !== undefined && isCertain;
    return recipe;
  }
}

function stripComment(text: string): string {
  let index = findOutsideReferences(text, "#");
  while (index > 0 && text[index - 1] === "\\") index = findOutsideReferences(text, "#", index + 1);
  return (index < 0 ? text : text.slice(0, index)).replaceAll("\\#", "#");
}

function appendEntry<Value>(map: Map<string, Value[]>, key: string, value: Value): void {
  const values = map.get(key);
  if (values) values.push(value);
  else map.set(key, [value]);
}
