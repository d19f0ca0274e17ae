// Decides which rules can cover one part of a chain.
import { findProgramSpec } from "../programs/registry.ts";
import type { NamedRuleName } from "../programs/rule-spec.ts";
import { isWithin } from "../text/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { CommandPart } from "./command-parts.ts";
import { type CommandShape, rejectCommand } from "./command-shape.ts";
import { buildFormShape } from "./form-shapes.ts";
import { isInertCommand } from "./harmless-commands.ts";
import { findLaunchedTool } from "./launchers.ts";
import { buildLiteralShape } from "./literal-shapes.ts";
import { matchesOptionListRule } from "./option-list-rules.ts";
import { isProjectPath } from "./project.ts";
import { pathExists } from "./project-paths.ts";
import { parseReadOnlyInvocation } from "./read-only-invocation.ts";
import { isReadOnlyCommand } from "./read-only.ts";
import type { ResolvedCommand } from "./resolved-commands.ts";
import type { CommandRule, NamedRule, OfferedRule, PatternRule } from "./rule-types.ts";
import { isStorableAssignment } from "./rule-variables.ts";

/** The rules that cover one part, within one directory. */
export interface PartCoverage {
  /** The widest rule that may be saved for the part. */
  offeredRule?: OfferedRule;
  isCoveredBy(rule: CommandRule): boolean;
  /** The named rule for such commands, also if it does not cover this one. */
  relatedRule?: NamedRuleName;
  /** One clause that says what keeps rules from covering the part. It is raw text. */
  problem?: string;
}

/** Whether `part` only reads inside `workspace`, by smart mode's checks. */
export function isReadOnlyPart({ command, cwd, assignments }: CommandPart, workspace: Workspace): boolean {
  return (
    assignments.length === 0 &&
    workspace.contains(cwd) &&
    isProjectPath(workspace.root) &&
    isReadOnlyCommand({ ...command, cwd, workspace })
  );
}

export function getPartCoverage(part: CommandPart, workspace: Workspace, projectRoot: string): PartCoverage {
  const { assignments, cwd } = part;
  if (!workspace.contains(cwd))
    return { isCoveredBy: () => false, problem: "it runs outside the rule's directory" };
  const command: ResolvedCommand = { ...part.command, cwd, workspace };
  const shape = buildShape(part, command);
  const variables = assignments.length > 0 ? { variables: assignments } : {};
  const namedRule: NamedRule | undefined = shape.namedRule && {
    type: "named",
    name: shape.namedRule,
    ...variables,
  };
  const patternRule: PatternRule | undefined =
    shape.words && isWithin(cwd, projectRoot)
      ? {
          type: "pattern",
          words: shape.words,
          variations: shape.variations,
          ...variables,
          ...(dependsOnDirectory(command, shape) && { directory: cwd.slice(projectRoot.length + 1) }),
        }
      : undefined;
  const identities = [namedRule, patternRule].map((rule) => rule && getRuleIdentity(rule));
  return {
    offeredRule: shape.isPreview ? patternRule : (namedRule ?? patternRule),
    relatedRule: shape.relatedRule,
    problem: shape.problem,
    isCoveredBy: (rule) =>
      rule.type === "option-list"
        ? assignments.length === 0 && matchesOptionListRule(rule, command, part.hasInput)
        : identities.includes(getRuleIdentity(rule)),
  };
}

/** Returns a string that is equal for two rules only if they cover the same commands. */
export function getRuleIdentity(rule: OfferedRule): string {
  const fields = rule.type === "named" ? [rule.name] : [rule.words, rule.variations, rule.directory];
  return JSON.stringify([rule.type, rule.variables, ...fields]);
}

function buildShape(part: CommandPart, command: ResolvedCommand): CommandShape {
  const { program, args, workspace } = command;
  const shape = buildUnprefixedShape(part, command);
  const unsafeAssignment = part.assignments.find((assignment) => !isStorableAssignment(assignment));
  if (unsafeAssignment)
    return rejectCommand(
      `the variable ${unsafeAssignment.split("=")[0]} may change what runs`,
      shape.relatedRule,
    );
  if (shape.namedRule && !isProjectPath(workspace.root))
    return { ...shape, namedRule: undefined, problem: "the directory is too broad to be a project" };
  if (shape.words || shape.relatedRule || !parseReadOnlyInvocation(program, args)) return shape;
  return rejectCommand(
    `${program} may read a credential or a file outside the project, or start a program`,
    "read",
  );
}

function buildUnprefixedShape(part: CommandPart, command: ResolvedCommand): CommandShape {
  if (isInertCommand(command)) return { words: [command.program], variations: ["text"] };
  if (isReadOnlyPart(part, command.workspace))
    return { namedRule: "read", relatedRule: "read", variations: [] };
  const tool = findLaunchedTool(command);
  if (!tool) return rejectCommand("the tool is not installed in the project", "tasks");
  return buildFormShape(tool, part.hasInput) ?? buildLiteralShape(tool, part.hasInput);
}

function dependsOnDirectory(command: ResolvedCommand, { words = [] }: CommandShape): boolean {
  if (isInertCommand(command)) return false;
  if (!findProgramSpec(command.program)?.rules?.ignoresDirectory) return true;
  return words.slice(1).some((word) => pathExists(word, command));
}
