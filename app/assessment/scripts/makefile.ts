import { getBaseName } from "../../text/paths.ts";
import { type CallContext, MAX_DEFINITIONS, MAX_DEPTH, type Step } from "./definition.ts";
import { findOutsideReferences, MakeVariables, splitArguments, splitMakeWords } from "./make-variables.ts";
import { getParentDirectory, readManifest } from "./script-files.ts";
import { expandPathPattern } from "./workspaces.ts";

const ASSIGNMENT =
  /^((?:(?:export|override|private)\s+)*)((?:[^\s:=+?!$]|\$[({][^)}]*[)}])+)\s*(:{0,3}=|[+?!]=)\s*(.*)$/s;
const DEFINE = /^(?:(?:export|override)\s+)*define\s+([^\s:=+?!]+)\s*(:{0,3}=|[+?!]=)?/;
const CONDITIONAL = /^(else\s+)?if(n?)(eq|def)\b\s*(.*)$/s;

export interface MakeRule {
  path: string;
  prerequisites: string[];
  /** Not yet expanded. The rules of one line with several targets share it. */
  recipe: { text: string; line: number }[];
  /** The target pattern of a static pattern rule. */
  pattern?: string;
}

interface Branch {
  /** It and every enclosing branch are taken unless the environment says otherwise. Only such a branch assigns variables. */
  isExpected: boolean;
  isPossible: boolean;
  /** The same, for the `else` of the branches so far. */
  isElseExpected: boolean;
  isElsePossible: boolean;
}

/** The rules and variables of a Makefile and its includes. Nothing is executed. */
export class Makefile {
  readonly variables: MakeVariables;
  readonly rules = new Map<string, MakeRule[]>();
  readonly targetAssignments = new Map<string, { name: string; operator: string; text: string }[]>();
  readonly exportedNames = new Set<string>();
  /** The commands of `$(shell)` and `!=`, by file. */
  readonly shellSteps = new Map<string, Step[]>();
  /** The text of each file that was read, and the names of the includes that make may rebuild. */
  readonly texts: string[] = [];
  readonly includedNames: string[] = [];
  firstTarget: string | undefined;
  /** The line that is being read or expanded. */
  position = { path: "", line: 0 };
  readonly #context: CallContext;
  readonly #openPaths: string[] = [];

  constructor(context: CallContext) {
    this.#context = context;
    this.variables = new MakeVariables(context, {
      onShell: (text) => this.#recordShellStep(text),
      onEval: (text) => this.#parseText(text, this.position.path, this.position.line),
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
    this.#parseText(text, path);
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
  #parseText(text: string, path: string, fixedLine?: number): void {
    const lines = text.split("\n");
    const branches: Branch[] = [];
    let recipe: MakeRule["recipe"] | undefined;
    for (let index = 0; index < lines.length; index++) {
      if (this.#context.files.isExpired()) return this.#context.report("script-timeout", getBaseName(path));
      const line = fixedLine ?? index + 1;
      const firstIndex = index;
      while (lines[index]!.endsWith("\\") && index + 1 < lines.length) index++;
      const source = lines.slice(firstIndex, index + 1).join("\n");
      const { isPossible = true, isExpected = true } = branches.at(-1) ?? {};
      this.position = { path, line };
      const recipePrefix =
        (this.variables.has(".RECIPEPREFIX") && this.variables.expand("$(.RECIPEPREFIX)")[0]) || "\t";
      if (recipe && source.startsWith(recipePrefix)) {
        if (isPossible) recipe.push({ text: source.slice(1).replaceAll(`\n${recipePrefix}`, "\n"), line });
        continue;
      }
      const joined = source.replaceAll(/\\\n\s*/g, " ");
      const statement = stripComment(joined).trim();
      if (statement === "" || this.#updateBranches(statement, branches, isPossible)) continue;
      const definition = DEFINE.exec(statement);
      if (definition) {
        const bodyStart = index + 1;
        while (index + 1 < lines.length && !/^\s*endef\b/.test(lines[index]!)) index++;
        if (isExpected)
          this.variables.assign(
            definition[1]!,
            definition[2] ?? "=",
            lines.slice(bodyStart, index).join("\n"),
          );
      } else if (isPossible) recipe = this.#parseStatement(statement, joined, isExpected);
    }
  }

  /** Returns whether `statement` is a conditional directive. */
  #updateBranches(statement: string, branches: Branch[], isPossible: boolean): boolean {
    if (statement === "endif") {
      branches.pop();
      return true;
    }
    const [, elseKeyword, negation, test, operands] = CONDITIONAL.exec(statement) ?? [];
    if (!test && statement !== "else") return false;
    const isElse = !test || elseKeyword !== undefined;
    const previous = isElse ? branches.pop() : undefined;
    const isElseExpected = previous?.isElseExpected ?? branches.at(-1)?.isExpected ?? true;
    const isElsePossible = previous?.isElsePossible ?? branches.at(-1)?.isPossible ?? true;
    const { holds, certainty } =
      test && (isPossible || isElse)
        ? this.#evaluateCondition(test, operands!)
        : { holds: true, certainty: "certain" };
    const isTaken = holds !== Boolean(negation);
    branches.push({
      isExpected: isElseExpected && (isTaken || certainty === "computed"),
      isPossible: isElsePossible && (isTaken || certainty !== "certain"),
      isElseExpected: isElseExpected && (!isTaken || certainty === "computed"),
      isElsePossible: isElsePossible && (!isTaken || certainty !== "certain"),
    });
    return true;
  }

  #evaluateCondition(
    test: string,
    operands: string,
  ): { holds: boolean; certainty: "certain" | "environment" | "computed" } {
    const { variables } = this;
    const comparands = operands.startsWith("(")
      ? splitArguments(operands.slice(1, -1))
      : Array.from(operands.matchAll(/(["'])(.*?)\1/g), (match) => match[2]!);
    const texts = test === "def" ? [`$(${operands})`] : comparands;
    const [left = "", right = ""] = texts.map((text) => variables.expandWithoutEnvironment(text).trim());
    const dependsOnEnvironment = texts.some((text) => variables.expand(text).includes("$"));
    return {
      holds: test === "def" ? left !== "" : left === right,
      certainty: /[$*]/.test(left + right) ? "computed" : dependsOnEnvironment ? "environment" : "certain",
    };
  }

  /** Returns the recipe that the following lines continue, if `statement` is a rule. `source` still has its comment. */
  #parseStatement(statement: string, source: string, isExpected: boolean): MakeRule["recipe"] | undefined {
    const { variables } = this;
    const [, modifiers = "", name, operator = "", value = ""] = ASSIGNMENT.exec(statement) ?? [];
    const [, directive, operands = ""] =
      /^([-s]?include|export|unexport|vpath|undefine)(?:\s+(?!:)(.*))?$/s.exec(statement) ?? [];
    if (name !== undefined) {
      if (modifiers.includes("export")) this.exportedNames.add(name);
      if (isExpected)
        variables.assign(variables.expand(name), operator, value, modifiers.includes("override"));
      else variables.expand(operator === "!=" ? `$(shell ${value})` : value);
    } else if (directive === "export")
      for (const word of splitMakeWords(operands)) this.exportedNames.add(word);
    else if (directive?.endsWith("include"))
      for (const word of splitMakeWords(variables.expandWithoutEnvironment(operands)))
        this.#include(word, directive !== "include");
    else if (!directive) return this.#parseRule(statement, source);
    return undefined;
  }

  #include(name: string, isOptional: boolean): void {
    if (name.includes("$")) return this.#context.report("script-computed", `include ${name}`);
    for (const path of name.includes("*")
      ? expandPathPattern(this.#context.cwd, name, this.#context)
      : [name])
      this.readFile(path, isOptional);
  }

  #parseRule(statement: string, source: string): MakeRule["recipe"] | undefined {
    const { path, line } = this.position;
    const expandNames = (text: string): string[] =>
      splitMakeWords(this.variables.expandWithoutEnvironment(text)).map((name) => name.replace(/^\.\//, ""));
    const colonIndex = findOutsideReferences(statement, ":");
    const targets = expandNames(
      colonIndex < 0 ? statement : statement.slice(0, colonIndex).replace(/&$/, ""),
    );
    if (colonIndex < 0) return undefined;
    const isDoubleColon = statement[colonIndex + 1] === ":";
    const start = colonIndex + (isDoubleColon ? 2 : 1);
    const [, , name, operator = "", text = ""] = ASSIGNMENT.exec(statement.slice(start).trim()) ?? [];
    if (name !== undefined && !name.includes(";")) {
      for (const target of targets) appendEntry(this.targetAssignments, target, { name, operator, text });
      return undefined;
    }
    const semicolonIndex = findOutsideReferences(statement, ";", start);
    const header = statement.slice(start, semicolonIndex < 0 ? undefined : semicolonIndex);
    const patternEnd = findOutsideReferences(header, ":");
    const recipe =
      semicolonIndex < 0 ? [] : [{ text: source.slice(findOutsideReferences(source, ";") + 1), line }];
    const rule = {
      path,
      prerequisites: expandNames(header.slice(patternEnd + 1).replace("|", " ")),
      recipe,
      pattern: patternEnd < 0 ? undefined : expandNames(header.slice(0, patternEnd))[0],
    };
    for (const target of targets) appendEntry(this.rules, target, rule);
    this.firstTarget ??= targets.find((target) => !/^\.[^/]*$|%/.test(target));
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
