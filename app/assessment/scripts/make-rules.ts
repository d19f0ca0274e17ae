// Finds the rules that apply to a target, as make's search for implicit rules does.
import { toAbsolutePath } from "../../text/paths.ts";
import { type CallContext, MAX_DEPTH } from "./definition.ts";
import { matchStem, splitMakeWords } from "./make-text.ts";
import { COMPUTED_PART } from "./make-variables.ts";
import type { Makefile, MakeRule } from "./makefile.ts";
import { expandPathPattern } from "./workspaces.ts";

/** Each target without a recipe is compared with every pattern rule. */
const MAX_PATTERN_COMPARISONS = 500_000;
const MAX_SEARCH_DIRECTORIES = 64;
const SOURCE_SUFFIXES = [".c", ".cc", ".cpp", ".C", ".s", ".S", ".f", ".F"];
/** The sources of make's built-in rules, by the suffix of the target. */
const BUILT_IN_SOURCES = new Map([
  ["", [".o", ".sh", ...SOURCE_SUFFIXES]],
  [".o", SOURCE_SUFFIXES],
  [".c", [".y", ".l"]],
  [".dvi", [".tex", ".texi"]],
]);
const DEFAULT_SUFFIXES = [
  ...SOURCE_SUFFIXES,
  ...".out .a .o .y .l .h .p .m .r .sh .tex .texi .dvi .info .el .elc".split(" "),
];

export interface RuleMatch {
  rule: MakeRule;
  /** The text that `%` matched. */
  stem: string;
  prerequisites: string[];
}

export class RuleFinder {
  readonly #makefile: Makefile;
  readonly #context: CallContext;
  readonly #phonyTargets: Set<string>;
  /** The pattern and suffix rules that have a recipe, in the order of the Makefile. */
  readonly #implicitRules: { pattern: string; rule: MakeRule }[];
  readonly #searchPaths: [pattern: string, directories: string[]][];
  /** With `make -B`, a file that exists is made too. */
  readonly #isAlwaysMade: boolean;
  #remainingComparisons = MAX_PATTERN_COMPARISONS;

  constructor(makefile: Makefile, context: CallContext, isAlwaysMade: boolean) {
    const listPrerequisites = (target: string): string[] =>
      makefile.rules.get(target)?.flatMap(({ prerequisites }) => prerequisites) ?? [];
    const suffixes = new Set([...DEFAULT_SUFFIXES, ...listPrerequisites(".SUFFIXES")]);
    this.#makefile = makefile;
    this.#context = context;
    this.#isAlwaysMade = isAlwaysMade;
    this.#phonyTargets = new Set(listPrerequisites(".PHONY"));
    this.#implicitRules = [...makefile.rules].flatMap(([target, rules]) => {
      const recipeRules = rules.filter(({ recipe }) => recipe.length > 0);
      if (target.includes("%")) return recipeRules.map((rule) => ({ pattern: target, rule }));
      const [, source = "", suffix = ""] = /^(\.[^./]+)(\..+)?$/.exec(target) ?? [];
      return suffixes.has(source)
        ? recipeRules.map((rule) => ({
            pattern: `%${suffix}`,
            rule: { ...rule, prerequisites: [`%${source}`] },
          }))
        : [];
    });
    const directories = makefile.variables.listExpansions("$(VPATH)").flatMap(splitMakeWords);
    this.#searchPaths = [...makefile.searchPaths, ["%", directories]];
    if (
      this.#searchPaths.flatMap(([, paths]) => paths.join(":").split(":")).length > MAX_SEARCH_DIRECTORIES
    ) {
      context.report("task-not-understood", "vpath");
      this.#searchPaths.length = 0;
    }
  }

  isPhony(target: string): boolean {
    return this.#phonyTargets.has(target);
  }

  /** Returns the path that stands for the prerequisite `name` in a recipe. */
  locateFile(name: string): string {
    const isSearched =
      this.#searchPaths.some(([, directories]) => directories.length > 0) && !this.#makefile.rules.has(name);
    return (isSearched && this.#findFile(name)) || name;
  }

  /** Returns the path at which make finds the prerequisite `name`, or undefined if there is no such file. */
  #findFile(name: string): string | undefined {
    const { files, cwd } = this.#context;
    const directories = this.#searchPaths.flatMap(([pattern, paths]) =>
      matchStem(pattern, name) === undefined ? [] : paths.flatMap((path) => path.split(":")),
    );
    return [name, ...directories.map((directory) => `${directory.replace(/\/$/, "")}/${name}`)].find(
      (path) =>
        path.includes("*")
          ? expandPathPattern(cwd, path, this.#context).some((match) => files.exists(match))
          : files.exists(toAbsolutePath(cwd, path)),
    );
  }

  /** `usedRules` are those of the targets that led to `target`. Make uses an implicit rule only once in a chain. */
  findRules(target: string, usedRules: MakeRule[]): RuleMatch[] {
    const { rules } = this.#makefile;
    const matches = (rules.get(target) ?? []).map((rule) =>
      this.#createMatch(target, rule, matchStem(rule.pattern ?? "", target) ?? ""),
    );
    if (matches.some(({ rule }) => rule.recipe.length > 0) || this.isPhony(target)) return matches;
    const candidates = this.#listImplicitMatches(target, usedRules);
    const applicable = this.#selectApplicable(candidates, usedRules);
    if (applicable.length > 0) return [...applicable, ...matches];
    if (this.#hasBuiltInRule(target)) this.#context.report("task-built-in", target);
    const fallbacks =
      matches.length === 0
        ? (rules.get(".DEFAULT") ?? []).map((rule) => this.#createMatch(target, rule, ""))
        : [];
    // An earlier recipe may create a prerequisite that is missing now.
    const isMissing =
      candidates.length + fallbacks.length > 0 &&
      (this.#isAlwaysMade || this.#findFile(target) === undefined);
    return isMissing ? [...(matches.length === 0 ? candidates : []), ...fallbacks, ...matches] : matches;
  }

  /** Lists the implicit rules whose pattern matches `target`, those with the shortest stem first. */
  #listImplicitMatches(target: string, usedRules: MakeRule[]): RuleMatch[] {
    this.#remainingComparisons -= this.#implicitRules.length;
    if (this.#remainingComparisons < 0) {
      this.#context.report("script-limit", "a pattern rule");
      return [];
    }
    const matches = this.#implicitRules.flatMap(({ pattern, rule }) => {
      // A pattern without a slash is compared with the name alone.
      const directory = pattern.includes("/") ? "" : target.slice(0, target.lastIndexOf("/") + 1);
      const stem = matchStem(pattern, target.slice(directory.length));
      if (!stem || (usedRules.includes(rule) && rule.prerequisites.some((name) => name.includes("%"))))
        return [];
      const isUpToDate =
        pattern === "%" && rule.prerequisites.length === 0 && !this.#isAlwaysMade && this.#findFile(target);
      return isUpToDate ? [] : this.#createMatch(target, rule, stem, directory);
    });
    return matches.sort((a, b) => a.stem.length - b.stem.length);
  }

  /** Returns the first of `candidates` that certainly applies, after those before it that may. */
  #selectApplicable(candidates: RuleMatch[], usedRules: MakeRule[]): RuleMatch[] {
    const selected: RuleMatch[] = [];
    for (const match of candidates) {
      const missing = match.prerequisites.filter(
        (name) =>
          name !== "|" &&
          !this.#makefile.rules.has(name) &&
          !this.isPhony(name) &&
          this.#findFile(name) === undefined,
      );
      const chain = [...usedRules, match.rule];
      if (!missing.every((name) => name.includes("$") || this.#isMakeable(name, chain))) continue;
      selected.push(match);
      const isCertain =
        missing.length === 0 &&
        match.rule.isCertain &&
        !match.prerequisites.some((name) => COMPUTED_PART.test(name));
      // A later rule with the same target and prerequisites replaces it.
      const isSame = (other: RuleMatch): boolean =>
        other.prerequisites.join() === match.prerequisites.join() && other.stem === match.stem;
      if (isCertain) return [...new Set([...selected, ...candidates.filter(isSame)])];
    }
    return selected;
  }

  #isMakeable(name: string, chain: MakeRule[]): boolean {
    if (chain.length > MAX_DEPTH || this.#context.files.isExpired()) return true;
    return (
      this.#hasBuiltInRule(name) ||
      this.#selectApplicable(this.#listImplicitMatches(name, chain), chain).length > 0
    );
  }

  #hasBuiltInRule(target: string): boolean {
    const suffix = /\.[^./]*$/.exec(target)?.[0] ?? "";
    const stem = target.slice(0, target.length - suffix.length);
    return (BUILT_IN_SOURCES.get(suffix) ?? []).some(
      (source) => this.#makefile.rules.has(stem + source) || this.#findFile(stem + source) !== undefined,
    );
  }

  #createMatch(target: string, rule: MakeRule, stem: string, directory = ""): RuleMatch {
    const { variables } = this.#makefile;
    let prerequisites = rule.prerequisites.map((name) =>
      name.includes("%") && stem ? directory + name.replace("%", () => stem) : name,
    );
    if (rule.hasSecondExpansion)
      prerequisites = variables
        .listExpansions(prerequisites.join(" "), getTargetVariables(target, directory + stem))
        .flatMap(splitMakeWords);
    return { rule, stem: directory + stem, prerequisites };
  }
}

/** Returns the automatic variable `name`, with those for its directory and its file name. */
export function getPathVariables(name: string, paths: string[]): Record<string, string> {
  return {
    [name]: paths.join(" "),
    [`${name}D`]: paths
      .map((path) => (path.includes("/") ? path.slice(0, path.lastIndexOf("/")) : "."))
      .join(" "),
    [`${name}F`]: paths.map((path) => path.slice(path.lastIndexOf("/") + 1)).join(" "),
  };
}

export function getTargetVariables(target: string, stem: string): Record<string, string> {
  return { ...getPathVariables("@", [target]), ...getPathVariables("*", [stem]) };
}
