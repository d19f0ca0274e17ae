import { getBaseName, toAbsolutePath } from "../../text/paths.ts";
import { type CallContext, type Definition, MAX_DEFINITIONS, MAX_DEPTH, type Step } from "./definition.ts";
import { matchStem } from "./make-variables.ts";
import { Makefile, type MakeRule } from "./makefile.ts";
import { getParentDirectory } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";

const MAKEFILE_NAMES = ["GNUmakefile", "makefile", "Makefile"];
/** Each target without a recipe is compared with every pattern rule. */
const MAX_PATTERN_COMPARISONS = 500_000;
const RECIPE_PREFIX = /^[\s@+-]+/;

/** Returns what make runs while it reads the Makefile, and then the recipes of the goals and their prerequisites. */
export function resolveMakeTargets(call: TaskCall, context: CallContext): Definition[] {
  const { files, cwd, report } = context;
  const paths =
    call.files.length > 0
      ? call.files.map(({ text }) => text)
      : [files.findFile(cwd, MAKEFILE_NAMES) ?? "Makefile"];
  const makefile = new Makefile(context);
  const { variables } = makefile;
  const goals: string[] = [];
  for (const { text, isKnown } of call.names) {
    const [, name, value = ""] = /^([\w.-]+):?=(.*)$/s.exec(text) ?? [];
    if (name !== undefined) {
      variables.setFromCommandLine(name, value, !isKnown);
      makefile.exportedNames.add(name);
    } else if (/^(?:\d+|\$\((?:nproc|sysctl|getconf)\b.*)$/.test(text) && goals.length === 0)
      continue; // The count after `-j`.
    else if (isKnown) goals.push(text);
    else report("script-computed", text);
  }
  variables.setValue("MAKECMDGOALS", goals.join(" "));
  for (const path of paths) {
    if (path === "-") report("script-computed", "make -f -");
    else makefile.readFile(path);
  }
  if (makefile.texts.length === 0) return [];
  if (goals.length === 0)
    goals.push(variables.expandWithoutEnvironment("$(.DEFAULT_GOAL)") || (makefile.firstTarget ?? ""));

  const planner = new RecipePlanner(makefile, context, call.isDryRun);
  for (const name of makefile.includedNames) if (makefile.rules.has(name)) planner.addTarget(name, []);
  for (const goal of goals)
    if (!planner.addTarget(goal, []))
      report("task-missing", goal || "A target", files.getDisplayPath(files.resolvePath(cwd, paths[0]!)));
  const expansions = Array.from(makefile.shellSteps, ([path, steps]): Definition => ({
    kind: "expansion",
    name: files.getDisplayPath(path),
    path,
    cwd,
    steps,
    shellState: { variables: context.variables },
    variableSources: makefile.texts,
  }));
  return [...expansions, ...planner.definitions];
}

/** Lists recipes in the order in which they run. Every target is taken to be out of date. */
class RecipePlanner {
  readonly definitions: Definition[] = [];
  readonly #makefile: Makefile;
  readonly #context: CallContext;
  readonly #isDryRun: boolean;
  readonly #patterns: string[];
  readonly #phonyTargets: Set<string>;
  #remainingComparisons = MAX_PATTERN_COMPARISONS;
  readonly #visitedTargets = new Set<string>();
  /** A pattern rule that builds many files is shown for the first only. */
  readonly #usedPatternRules = new Set<MakeRule>();

  constructor(makefile: Makefile, context: CallContext, isDryRun: boolean) {
    this.#makefile = makefile;
    this.#context = context;
    this.#isDryRun = isDryRun;
    this.#phonyTargets = new Set(makefile.rules.get(".PHONY")?.flatMap(({ prerequisites }) => prerequisites));
    this.#patterns = [...makefile.rules.keys()]
      .filter((target) => target.includes("%"))
      .sort((a, b) => b.length - a.length);
  }

  /** Returns whether `target` has a rule. `dependents` are the targets that led to it. */
  addTarget(target: string, dependents: string[]): boolean {
    const { variables, targetAssignments } = this.#makefile;
    const { files, report } = this.#context;
    if (this.#visitedTargets.has(target)) return true;
    this.#visitedTargets.add(target);
    const matches = this.#findRules(target, dependents);
    if (matches.length === 0) return false;
    if (dependents.length > MAX_DEPTH || this.definitions.length > MAX_DEFINITIONS || files.isExpired()) {
      report("script-limit", dependents[0] ?? target);
      return true;
    }
    const listPrerequisites = ({ rule, stem }: RuleMatch): string[] =>
      rule.prerequisites.map((name) => name.replace("%", () => stem));
    const assignments = targetAssignments.get(target) ?? [];
    variables.withTemporaryValues(
      assignments.map(({ name }) => name),
      () => {
        for (const { name, operator, text } of assignments) variables.assign(name, operator, text);
        const prerequisites = matches.flatMap(listPrerequisites);
        for (const name of prerequisites) this.addTarget(name, [...dependents, target]);
        const all = prerequisites.join(" ");
        for (const match of matches) {
          if (this.definitions.length > MAX_DEFINITIONS)
            return report("script-limit", dependents[0] ?? target);
          const automatic = {
            "@": target,
            "@D": target.includes("/") ? getParentDirectory(target) : ".",
            "@F": getBaseName(target),
            "<": listPrerequisites(match)[0] ?? "",
            "^": all,
            "+": all,
            "?": all,
            "*": match.stem,
          };
          this.#addRecipe(target, match, automatic, dependents.at(-1));
        }
      },
    );
    return true;
  }

  #findRules(target: string, dependents: string[]): RuleMatch[] {
    const { rules } = this.#makefile;
    const { files, cwd } = this.#context;
    const matches = (rules.get(target) ?? []).map((rule) => ({
      rule,
      stem: matchStem(rule.pattern ?? "", target) ?? "",
    }));
    if (matches.some(({ rule }) => rule.recipe.length > 0)) return matches;
    if (this.#phonyTargets.has(target)) return matches;
    if (this.#remainingComparisons < 0) {
      this.#context.report("script-limit", dependents[0] ?? target);
      return matches;
    }
    this.#remainingComparisons -= this.#patterns.length;
    for (const pattern of this.#patterns) {
      const stem = matchStem(pattern, target);
      // Make uses a pattern rule only once in a chain of targets that have no rule of their own.
      if (!stem || dependents.some((other) => !rules.has(other) && matchStem(pattern, other))) continue;
      const rule = rules.get(pattern)!.find(({ recipe }) => recipe.length > 0);
      if (rule && (pattern !== "%" || !files.exists(toAbsolutePath(cwd, target))))
        return [...matches, { rule, stem }];
    }
    return matches.length === 0 && dependents.length === 0
      ? (rules.get(".DEFAULT") ?? []).map((rule) => ({ rule, stem: "" }))
      : matches;
  }

  #addRecipe(
    name: string,
    { rule, stem }: RuleMatch,
    automatic: Record<string, string>,
    dependent: string | undefined,
  ): void {
    const makefile = this.#makefile;
    const { variables } = makefile;
    if (stem && name.includes(".") && this.#usedPatternRules.has(rule)) return;
    this.#usedPatternRules.add(rule);
    const recipe = rule.recipe.filter(
      ({ text }) => !this.#isDryRun || /^[\s@-]*\+|\$[({]MAKE[)}]/.test(text),
    );
    let steps = recipe.flatMap(({ text, line }): Step[] => {
      makefile.position = { path: rule.path, line };
      // A variable may hold several lines, each of which gets its own shell.
      const commands = variables.expand(text, automatic).split(/(?<!\\)\n/);
      return commands
        .map((command) => ({
          text: this.#stripPrefixes(command),
          language: "bash",
          line,
          isOneLine: commands.length > 1,
        }))
        .filter((step) => step.text !== "");
    });
    if (makefile.rules.has(".ONESHELL")) steps = joinSteps(steps);
    if (steps.length === 0) return;
    const environment = new Map(this.#context.variables);
    for (const exportedName of makefile.exportedNames) {
      const value = variables.expand(`$(${exportedName})`);
      environment.set(exportedName, value.includes("$") ? undefined : value);
    }
    this.definitions.push({
      kind: "target",
      name,
      path: rule.path,
      cwd: this.#context.cwd,
      steps,
      shellState: { variables: environment },
      relation: dependent === undefined ? undefined : { order: "before", name: dependent },
      variableSources: makefile.texts,
    });
  }

  /** Removes `@`, `-` and `+`, and an undefined variable before the command, such as `$(Q)` or `$(SUDO)`. */
  #stripPrefixes(command: string): string {
    const text = command.replace(RECIPE_PREFIX, "");
    const [prefix, name] = /^\$\{(\w+)\} ?(?=[@a-z.])/.exec(text) ?? [];
    return prefix && !this.#makefile.variables.has(name!)
      ? text.slice(prefix.length).replace(RECIPE_PREFIX, "")
      : text;
  }
}

interface RuleMatch {
  rule: MakeRule;
  /** The text that `%` matched. */
  stem: string;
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
