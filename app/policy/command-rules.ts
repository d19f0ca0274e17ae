// Matches a chain of shell commands against the rules that `Commands like this` saves.
import type { StaticCommand } from "../languages/analyzer.ts";
import { getBaseName } from "../text/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type CommandPart, resolveCommandParts } from "./command-parts.ts";
import { listEditedPaths } from "./edit-commands.ts";
import { isInertCommand, isInputFilter } from "./harmless-commands.ts";
import { removeWrappers } from "./launchers.ts";
import { getPartCoverage, getRuleIdentity, isReadOnlyPart, type PartCoverage } from "./part-coverage.ts";
import { excludeNestedRepositories } from "./project-paths.ts";
import { isPushCommand, listRuleWords } from "./push-targets.ts";
import { resolveSafePath } from "./resolved-commands.ts";
import type { CommandContext, CommandRuleMatch, OfferedRule, ScopedCommandRule } from "./rule-types.ts";
import { findWrittenCodeRun } from "./written-code.ts";

export { describeCommandRule } from "./rule-descriptions.ts";
export type {
  CommandContext,
  CommandRule,
  CommandRuleMatch,
  OfferedRule,
  ScopedCommandRule,
} from "./rule-types.ts";

/** No program name contains a space. */
const NAMED_RULE_KEY = "named rule";
/** Files such as `.ignore` and `HEAD` change what later commands read or run, after those were checked. */
const CONTROL_FILE_PATTERN = /^(?:\.|HEAD$)/i;

type Mismatch = Extract<CommandRuleMatch, { isMatch: false }>;

/** What covers the parts of a chain. */
interface ChainCoverage {
  ruleIds: Set<number>;
  usesSmartMode: boolean;
  usesEditRule: boolean;
  /** Set if the chain writes code and runs it: one clause that says so. */
  writtenCodeRun?: string;
  uncoveredParts: { part: CommandPart; isOutputAllowed: boolean }[];
}

/** Returns a rule for each part of `commands` that is not yet covered, or undefined if some part can have none. */
export function buildCommandRules(
  commands: StaticCommand[],
  context: CommandContext,
  existing: ScopedCommandRule[],
): OfferedRule[] | undefined {
  // A push is always offered a rule, since an existing one may be for another target.
  const otherRules = existing.filter(({ rule }) => !isPushCommand(listRuleWords(rule)));
  const matcher = new ChainMatcher(otherRules, context);
  const coverage = matcher.coverChain(commands);
  if (typeof coverage === "string" || coverage.writtenCodeRun) return undefined;
  const rules = new Map<string, OfferedRule>();
  for (const { part, isOutputAllowed } of coverage.uncoveredParts) {
    const rule = isOutputAllowed ? matcher.getCoverage(part, context.projectRoot)?.offeredRule : undefined;
    if (!rule) return undefined;
    rules.set(getRuleIdentity(rule), rule);
  }
  return [...rules.values()];
}

export function matchCommandRules(
  rules: ScopedCommandRule[],
  commands: StaticCommand[],
  context: CommandContext,
): CommandRuleMatch {
  const matcher = new ChainMatcher(rules, context);
  const coverage = matcher.coverChain(commands);
  if (typeof coverage === "string") return { isMatch: false, reason: coverage };
  const { ruleIds, usesSmartMode, usesEditRule, uncoveredParts } = coverage;
  const [uncovered] = uncoveredParts;
  if (!uncovered && coverage.writtenCodeRun)
    return { isMatch: false, exceedsEditRule: true, reason: coverage.writtenCodeRun };
  if (!uncovered) return { isMatch: true, ruleIds: [...ruleIds], usesSmartMode, usesEditRule };
  const mismatch = matcher.explainMismatch(uncovered.part, uncovered.isOutputAllowed);
  const [usedRuleId] = ruleIds;
  if (mismatch.nearestRuleId !== undefined || usedRuleId === undefined) return mismatch;
  return {
    isMatch: false,
    nearestRuleId: usedRuleId,
    reason: `it does not cover ${nameCommand(uncovered.part.command)}`,
  };
}

/** Returns the program with up to two leading verbs, since a rule may cover `npm test` and not `npm run release`. */
function nameCommand({ program, args }: StaticCommand): string {
  const nonVerbIndex = [...args.slice(0, 2), ""].findIndex((word) => !/^[a-z][a-z:-]*$/.test(word));
  return [program, ...args.slice(0, nonVerbIndex)].join(" ");
}

export function getRuleLookupKey(rule: OfferedRule): string {
  return rule.type === "named" ? NAMED_RULE_KEY : rule.words[0]!;
}

/** Returns the lookup key of every rule that could cover a part of `commands`. It does not access the disk. */
export function listRuleLookupKeys(commands: StaticCommand[]): string[] {
  return [...new Set([NAMED_RULE_KEY, ...commands.map((command) => removeWrappers(command).program)])];
}

/** Matches one request. It opens each directory once, and assesses each part once for each directory. */
class ChainMatcher {
  readonly #rules: ScopedCommandRule[];
  readonly #context: CommandContext;
  readonly #workspaces = new Map<string, Workspace | undefined>();
  readonly #coverages = new Map<CommandPart, Map<string, PartCoverage | undefined>>();
  readonly #smartModeWorkspace: Workspace | undefined;

  constructor(rules: ScopedCommandRule[], context: CommandContext) {
    this.#rules = rules;
    this.#context = context;
    const { smartModeRoot } = context;
    this.#smartModeWorkspace = smartModeRoot === undefined ? undefined : context.openWorkspace(smartModeRoot);
  }

  /** Returns one clause instead if the chain cannot be resolved. */
  coverChain(commands: StaticCommand[]): ChainCoverage | string {
    const project = this.#openRuleWorkspace(this.#context.projectRoot);
    if (!project) return "the directory does not exist";
    const ruleRoots = new Set(this.#rules.map(({ root }) => root));
    const workspaces = [
      project,
      this.#smartModeWorkspace,
      ...Array.from(ruleRoots, (root) => this.#openRuleWorkspace(root)),
    ].filter((workspace) => workspace !== undefined);
    const parts = resolveCommandParts(commands, this.#context.cwd, workspaces);
    if (typeof parts === "string") return parts;

    const coverage: ChainCoverage = {
      ruleIds: new Set(),
      usesSmartMode: false,
      usesEditRule: false,
      uncoveredParts: [],
    };
    const harmlessParts = parts.filter((part) => isHarmlessPart(part, project));
    // Nothing is allowed without a rule or smart mode, so a chain of only harmless parts needs one for its first.
    const needsRule =
      harmlessParts.length === parts.length && parts.every(({ outputFiles }) => outputFiles.length === 0);
    const leadingPart = needsRule
      ? (parts.find(({ command }) => command.program !== "cd") ?? parts[0])
      : undefined;
    for (const part of parts) {
      const isLast = part === parts.at(-1);
      const isEditAllowed = (paths: string[], cwd: string): boolean =>
        paths.every((path) => {
          const realPath = resolveSafePath({ ...part.command, cwd, workspace: project }, path, "write");
          if (realPath === undefined || (!isLast && CONTROL_FILE_PATTERN.test(getBaseName(realPath))))
            return false;
          return this.#context.isEditAllowed(realPath);
        });
      if (!isEditAllowed(part.outputFiles, part.shellDirectory)) {
        coverage.uncoveredParts.push({ part, isOutputAllowed: false });
        continue;
      }
      coverage.usesEditRule ||= part.outputFiles.length > 0;
      if (harmlessParts.includes(part) && part !== leadingPart) continue;
      if (this.#isCoveredBySmartMode(part, part === leadingPart)) {
        coverage.usesSmartMode = true;
        continue;
      }
      const rules = this.#rules.filter(({ rule, root }) => this.getCoverage(part, root)?.isCoveredBy(rule));
      if (rules.length > 0) {
        // Only the assessment can tell which of several rules is for the target of a push.
        const isPush = isPushCommand([part.command.program, ...part.command.args]);
        for (const { id } of isPush ? rules : rules.slice(0, 1)) coverage.ruleIds.add(id);
        continue;
      }
      const editedPaths =
        part.assignments.length === 0 &&
        listEditedPaths({ ...part.command, cwd: part.cwd, workspace: project });
      if (editedPaths && isEditAllowed(editedPaths, part.cwd)) coverage.usesEditRule = true;
      else coverage.uncoveredParts.push({ part, isOutputAllowed: true });
    }
    if (coverage.usesEditRule) coverage.writtenCodeRun = findWrittenCodeRun(parts, project);
    return coverage;
  }

  getCoverage(part: CommandPart, root: string): PartCoverage | undefined {
    const coverages = this.#coverages.get(part) ?? new Map<string, PartCoverage | undefined>();
    this.#coverages.set(part, coverages);
    if (!coverages.has(root)) {
      const workspace = this.#openRuleWorkspace(root);
      coverages.set(root, workspace && getPartCoverage(part, workspace, this.#context.projectRoot));
    }
    return coverages.get(root);
  }

  explainMismatch(part: CommandPart, isOutputAllowed: boolean): Mismatch {
    const { program, args } = part.command;
    const { relatedRule } = this.getCoverage(part, this.#context.projectRoot) ?? {};
    const nearest = this.#rules.find(({ rule }) => {
      if (rule.type === "named") return rule.name === relatedRule;
      const [name, verb] = rule.type === "pattern" ? rule.words : [rule.program, ...rule.words];
      return name === program && (verb === undefined || verb === args[0]);
    });
    if (!nearest) return { isMatch: false };
    const { id, rule, root } = nearest;
    const { problem, offeredRule } = this.getCoverage(part, root) ?? {};
    const otherWord =
      rule.type === "pattern" && offeredRule?.type === "pattern"
        ? offeredRule.words.find((word, index) => word !== rule.words[index] && args.includes(word))
        : undefined;
    const variables = rule.type === "option-list" ? [] : (rule.variables ?? []);
    const directory = rule.type === "pattern" ? rule.directory : undefined;
    let reason = problem ?? "the arguments differ";
    if (problem && otherWord)
      reason = `it does not cover the ${otherWord.startsWith("-") ? "option" : "argument"} ${otherWord}`;
    if (!isOutputAllowed) reason = `no edit rule covers writing ${part.outputFiles.join(" and ")}`;
    else if (!problem && variables.join(" ") !== part.assignments.join(" ")) reason = "the variables differ";
    else if (directory !== undefined && directory !== part.cwd.slice(this.#context.projectRoot.length + 1))
      reason = "it runs in another directory";
    return { isMatch: false, nearestRuleId: id, reason };
  }

  #isCoveredBySmartMode(part: CommandPart, isHarmless: boolean): boolean {
    const workspace = this.#smartModeWorkspace;
    if (!workspace) return false;
    return isReadOnlyPart(isHarmless ? { ...part, command: { program: "true", args: [] } } : part, workspace);
  }

  #openRuleWorkspace(root: string): Workspace | undefined {
    if (!this.#workspaces.has(root)) {
      const workspace = this.#context.openWorkspace(root);
      this.#workspaces.set(root, workspace && excludeNestedRepositories(workspace));
    }
    return this.#workspaces.get(root);
  }
}

/** The target of a `cd` was checked when the parts were resolved. */
function isHarmlessPart({ command, cwd, assignments, hasInput }: CommandPart, workspace: Workspace): boolean {
  if (assignments.length > 0) return false;
  return (
    command.program === "cd" ||
    isInertCommand(command) ||
    (hasInput && isInputFilter({ ...command, cwd, workspace }))
  );
}
