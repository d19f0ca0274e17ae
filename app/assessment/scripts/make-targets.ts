import type { ShellValue } from "../../analysis/graph/shell-state.ts";
import { MAKE_SWITCHES } from "../../programs/specs/task-runners.ts";
import type { CallContext, Definition, Step } from "./definition.ts";
import { getPathVariables, getTargetVariables, RuleFinder, type RuleMatch } from "./make-rules.ts";
import { matchStem, splitMakeWords } from "./make-text.ts";
import { Makefile, type MakeRule } from "./makefile.ts";
import type { TaskCall } from "./task-call.ts";
import { TaskPlanner } from "./task-planner.ts";

const MAKEFILE_NAMES = ["GNUmakefile", "makefile", "Makefile"];
const RECIPE_PREFIX = /^[\s@+-]+/;
const COMMAND_LINE_ASSIGNMENT = /^([\w.-]+)(:*|[+?!])=(.*)$/s;
/** A word of `MAKEFLAGS`, in which a backslash escapes a space. */
const FLAG_WORD = /(?:\\.|\$\([^()]*\)|\S)+/gs;
const HARMLESS_FLAG = /^(?:-?[BLRSdikprsw]+|-[jlO].*|\d+|\$\(.*|--)$/s;

/** Returns what make runs while it reads the Makefile, and then the recipes of the goals and their prerequisites. */
export function resolveMakeTargets(call: TaskCall, context: CallContext): Definition[] {
  const { files, cwd, report } = context;
  const paths =
    call.files.length > 0
      ? call.files.map(({ text }) => text)
      : [files.findFile(cwd, MAKEFILE_NAMES) ?? "Makefile"];
  const makefile = new Makefile(context);
  const { variables } = makefile;
  // A make that another one starts gets the variables of that one's command line.
  const inheritedWords = (context.variables.get("MAKEFLAGS")?.match(FLAG_WORD) ?? [])
    .map((word) => ({ text: word.replaceAll(/\\(.)/gs, "$1"), isKnown: false }))
    .filter(({ text }) => COMMAND_LINE_ASSIGNMENT.test(text));
  // With `-e`, the environment overrides the Makefile. Only a part of it is known, so the option is reported too.
  if (call.optionNames.some((name) => name === "-e" || name === "--environment-overrides")) {
    report("task-not-understood", "-e");
    for (const [name, text] of context.variables) variables.setValue(name, text ?? `\${${name}}`, "override");
  }
  let goals: string[] = [];
  for (const { text, isKnown } of [...inheritedWords, ...call.names]) {
    const [, name, operator = "", value = ""] = COMMAND_LINE_ASSIGNMENT.exec(text) ?? [];
    if (name !== undefined) {
      if (!/^:*$/.test(operator)) report("task-not-understood", `${name}${operator}=`);
      variables.setValue(name, value, "command line", !isKnown);
    } else if (/^(?:[\d.]+|\$\((?:nproc|sysctl|getconf)\b.*)$/.test(text))
      continue; // The number after `-j` or `-l`.
    else if (isKnown) goals.push(text.replace(/^\.\//, ""));
    else report("script-computed", text);
  }
  variables.setValue("MAKECMDGOALS", goals.join(" "));
  for (const { text, isKnown } of call.code) {
    if (isKnown) makefile.parseText(text, `${cwd}/--eval`);
    else report("script-computed", "make --eval");
  }
  for (const name of variables.listExpansions("$(MAKEFILES)").flatMap(splitMakeWords))
    makefile.include(name, true);
  for (const path of paths) {
    if (path === "-") report("script-computed", "make -f -");
    else makefile.readFile(path);
  }
  if (makefile.texts.length + call.code.length === 0) return [];
  reportUnknownFlags(
    makefile,
    inheritedWords.map(({ text }) => text),
    context,
  );
  if (goals.length === 0)
    goals = variables
      .listExpansions("$(.DEFAULT_GOAL)")
      .flatMap((goal) => goal.trim() || [...makefile.firstTargets]);

  const planner = new RecipePlanner(makefile, context, call);
  for (const name of new Set(makefile.includedNames)) {
    const count = planner.definitions.length;
    planner.planTarget(name, []);
    if (planner.definitions.length > count) report("task-file-remade", name);
  }
  for (const goal of goals.length > 0 ? goals : [""])
    if (!planner.planTarget(goal, []))
      report("task-missing", goal || "A target", files.getDisplayPath(files.resolvePath(cwd, paths[0]!)));
  const expansionPlanner = new TaskPlanner(context);
  for (const [path, steps] of makefile.shellSteps) {
    const [language = "bash"] = listShellLanguages(makefile, expansionPlanner, cwd);
    const shellState = { variables: context.variables };
    expansionPlanner.addSteps(
      {
        kind: "expansion",
        name: files.getDisplayPath(path),
        path,
        cwd,
        shellState,
        variableSources: makefile.texts,
      },
      steps.map((step) => ({ ...step, language })),
    );
  }
  return [...expansionPlanner.definitions, ...planner.definitions];
}

/** Reports a word of `MAKEFLAGS` that may change rules or variables, other than the `appliedWords`. */
function reportUnknownFlags({ variables }: Makefile, appliedWords: string[], { report }: CallContext): void {
  const isUnknown = (word: string): boolean =>
    !HARMLESS_FLAG.test(word) &&
    !MAKE_SWITCHES.includes(word.split("=")[0]!) &&
    !appliedWords.includes(word.replaceAll(/\\(.)/gs, "$1"));
  for (const name of ["MAKEFLAGS", "GNUMAKEFLAGS"])
    if (variables.listExpansions(`$(${name})`).some((text) => text.match(FLAG_WORD)?.some(isUnknown)))
      report("task-not-understood", name);
}

function listShellLanguages({ variables }: Makefile, planner: TaskPlanner, cwd: string): string[] {
  const shells = variables.listExpansions("$(or $(SHELL),sh) $(.SHELLFLAGS)");
  return [...new Set(shells.map((shell) => planner.selectLanguage(shell, cwd)))];
}

/** Lists recipes in the order in which they run. Every target is taken to be out of date. */
class RecipePlanner extends TaskPlanner {
  readonly #makefile: Makefile;
  readonly #context: CallContext;
  readonly #isDryRun: boolean;
  readonly #finder: RuleFinder;
  readonly #assignedPatterns: string[];
  /** A rule whose target is computed may be that of any target. */
  readonly #hasComputedTargets: boolean;
  readonly #hasRuleByTarget = new Map<string, boolean>();
  /** The first target that each rule was used for. */
  readonly #firstTargets = new Map<MakeRule["recipe"], string>();

  constructor(makefile: Makefile, context: CallContext, call: TaskCall) {
    super(context);
    this.#makefile = makefile;
    this.#context = context;
    this.#isDryRun = call.isDryRun;
    this.#finder = new RuleFinder(
      makefile,
      context,
      call.optionNames.some((name) => name === "-B" || name === "--always-make"),
    );
    this.#assignedPatterns = [...makefile.targetAssignments.keys()]
      .filter((key) => key.includes("%"))
      .sort((a, b) => a.length - b.length);
    this.#hasComputedTargets = [...makefile.rules.keys()].some((target) =>
      /^\$[^/]*$|^\$\(.*\)$/.test(target),
    );
  }

  /** Returns whether `target` has a rule. `usedRules` are those of the targets that led to it. */
  planTarget(target: string, usedRules: MakeRule[]): boolean {
    const { variables, targetAssignments } = this.#makefile;
    if (this.#hasRuleByTarget.has(target) || !this.admitItem(target))
      return this.#hasRuleByTarget.get(target) ?? true;
    const matches = this.#finder.findRules(target, usedRules);
    this.#hasRuleByTarget.set(target, matches.length > 0);
    if (matches.length === 0) return false;
    const assignments = [
      ...this.#assignedPatterns.filter((pattern) => matchStem(pattern, target)),
      target,
    ].flatMap((key) => targetAssignments.get(key) ?? []);
    const plan = (): void => {
      // A private variable does not reach the prerequisites.
      const assign = (isPrivate: boolean): void => {
        for (const { name, operator, text, modifiers, isCertain } of assignments)
          if (modifiers.includes("private") === isPrivate)
            variables.assign(name, operator, text, modifiers.includes("override"), isCertain);
      };
      assign(false);
      this.#planPrerequisites(target, matches, usedRules);
      assign(true);
      for (const match of matches) this.#planRecipe(target, match, matches);
    };
    for (const { name, modifiers } of assignments)
      if (modifiers.includes("export")) this.#makefile.exportedNames.add(name);
    variables.withTemporaryValues(
      assignments.map(({ name }) => name),
      () => this.planTask(target, target, plan),
    );
    return true;
  }

  #planPrerequisites(target: string, matches: RuleMatch[], usedRules: MakeRule[]): void {
    const extraNames = this.#makefile.variables.listExpansions("$(.EXTRA_PREREQS)").flatMap(splitMakeWords);
    // Those of the rule with the recipe come first.
    const sorted = matches.toSorted(
      (a, b) => Number(b.rule.recipe.length > 0) - Number(a.rule.recipe.length > 0),
    );
    for (const { rule, prerequisites } of sorted) {
      const chain = rule.prerequisites.some((item) => item.includes("%")) ? [...usedRules, rule] : [];
      for (const name of [...prerequisites, ...extraNames].filter((item) => item !== "|")) {
        const hasRule = this.planTarget(name, chain);
        if ((name.includes("$") && !this.#makefile.rules.has(name)) || (!hasRule && this.#hasComputedTargets))
          this.#context.report("task-prerequisite-computed", target);
      }
    }
  }

  #planRecipe(name: string, match: RuleMatch, matches: RuleMatch[]): void {
    const makefile = this.#makefile;
    const { cwd, report } = this.#context;
    const { rule, stem } = match;
    // A rule that compiles many files is shown for the first only.
    const firstTarget = this.#firstTargets.get(rule.recipe);
    if (rule.recipe.length === 0) return;
    if (
      firstTarget &&
      name.includes(".") &&
      !this.#finder.isPhony(name) &&
      rule.prerequisites.some((item) => item.includes("%"))
    )
      return report("task-repeated", firstTarget);
    this.#firstTargets.set(rule.recipe, firstTarget ?? name);
    const automatic = {
      ...getTargetVariables(name, stem),
      ...this.#getPrerequisiteVariables(match, matches),
    };
    const recipe = rule.recipe.filter(
      ({ text }) => !this.#isDryRun || /^[\s@-]*\+|\$[({]MAKE[)}]/.test(text),
    );
    const languages = listShellLanguages(makefile, this, cwd);
    const isOneShell = makefile.rules.has(".ONESHELL");
    // The lines of one shell are expanded together, so that each candidate is a script that can run.
    const steps = (isOneShell ? [recipe] : recipe.map((line) => [line])).flatMap((lines) => {
      const { results, isComplete } = makefile.variables.enumerate(() => {
        const lineSteps = lines.flatMap(({ text, line }) =>
          this.#expandLine(text, { path: rule.path, line }, automatic),
        );
        return isOneShell ? joinSteps(lineSteps) : lineSteps;
      });
      if (!isComplete) report("task-many-candidates", name);
      return [...new Map(results.map((result) => [JSON.stringify(result), result])).values()].flat();
    });
    const shellState = { variables: this.#getEnvironment() };
    this.addSteps(
      { kind: "target", name, path: rule.path, cwd, shellState, variableSources: makefile.texts },
      languages.flatMap((language) => steps.map((step) => ({ ...step, language }))),
    );
  }

  #getPrerequisiteVariables(match: RuleMatch, matches: RuleMatch[]): Record<string, string> {
    const lists = [match, ...matches.filter(({ rule }) => rule.recipe.length === 0)].map(
      ({ prerequisites }) => {
        const index = prerequisites.indexOf("|");
        return index < 0
          ? [prerequisites, []]
          : [prerequisites.slice(0, index), prerequisites.slice(index + 1)];
      },
    );
    const paths = lists.flatMap(([names]) => names!).map((name) => this.#finder.locateFile(name));
    const uniquePaths = [...new Set(paths)];
    return {
      ...getPathVariables("<", paths.slice(0, 1)),
      ...getPathVariables("^", uniquePaths),
      ...getPathVariables("?", uniquePaths),
      ...getPathVariables("+", paths),
      "|": lists.flatMap(([, names]) => names!).join(" "),
    };
  }

  #expandLine(text: string, position: Makefile["position"], automatic: Record<string, string>): Step[] {
    this.#makefile.position = position;
    // A variable may hold several lines, each of which gets its own shell.
    const commands = this.#makefile.variables.expand(text, automatic).split(/(?<!\\)\n/);
    return commands
      .map((command) => ({
        text: this.#stripPrefixes(command),
        language: "bash",
        line: position.line,
        isOneLine: commands.length > 1,
      }))
      .filter((step) => step.text !== "");
  }

  /** Returns the environment of a recipe. A variable with several values is unknown. */
  #getEnvironment(): Map<string, ShellValue> {
    const { variables, exportedNames, unexportedNames, exportsAll, rules } = this.#makefile;
    const environment = new Map(this.#context.variables);
    const overriddenNames = variables.listNames("command line");
    const fileNames =
      exportsAll || rules.has(".EXPORT_ALL_VARIABLES") ? variables.listNames("file", "override") : [];
    for (const name of new Set([...environment.keys(), ...exportedNames, ...overriddenNames, ...fileNames])) {
      if (name === "SHELL" || name === "MAKEFLAGS" || !/^\w+$/.test(name)) continue;
      const value = variables.getOnlyValue(name);
      environment.set(name, unexportedNames.has(name) ? undefined : value);
    }
    const assignments = overriddenNames.map((name) => `${name}=${environment.get(name) ?? `\${${name}}`}`);
    if (assignments.length > 0)
      environment.set("MAKEFLAGS", assignments.map((text) => text.replaceAll(/[\s\\]/g, "\\$&")).join(" "));
    return environment;
  }

  /** Removes `@`, `-` and `+`, and an undefined variable before the command, such as `$(Q)` or `$(SUDO)`. */
  #stripPrefixes(command: string): string {
    const text = command.replace(RECIPE_PREFIX, "");
    const [prefix, name] = /^\$\{(\w+)\} ?(?=[@a-z.])/.exec(text) ?? [];
    return prefix && this.#makefile.variables.isUnset(name!)
      ? text.slice(prefix.length).replace(RECIPE_PREFIX, "")
      : text;
  }
}

/** Joins `steps` into one, padded so that each keeps its line number. */
function joinSteps([first, ...rest]: Step[]): Step[] {
  if (!first) return [];
  const lines = first.text.split("\n");
  for (const { text, line } of rest) {
    while (first.line + lines.length < line) lines.push("");
    lines.push(...text.split("\n"));
  }
  return [{ ...first, text: lines.join("\n"), isOneLine: false }];
}
