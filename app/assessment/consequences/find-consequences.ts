import { createFinding } from "../../findings/finding.ts";
import type { ScriptAnalysis } from "../../languages/analyzer.ts";
import { getOptionValues } from "../../programs/command-line.ts";
import { hasBehavior, matchesCondition } from "../../programs/conditions.ts";
import type { RepositoryAction } from "../../programs/program-spec.ts";
import { isWithin } from "../../text/paths.ts";
import { listEffects } from "../../analysis/effects/effects.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation, Target } from "../../analysis/graph/model.ts";
import { MAX_DEFINITIONS } from "../scripts/definition.ts";
import { mayStartScript } from "../scripts/launches.ts";
import type { ConsequenceContext } from "./context.ts";
import { FileOperations } from "./file-operations.ts";
import { applyClean, applyWorktreeRemoval } from "./git-clean.ts";
import { type GitCommand, openGitCommand } from "./git-command.ts";
import {
  applyCheckout,
  applyForcedRemoval,
  applyHardReset,
  applyRestore,
  applyStashDrop,
  applySwitch,
  reportUnknownDiscard,
} from "./git-discards.ts";
import { applyPush } from "./git-push.ts";
import { isProcessPath } from "./links.ts";
import { findSavedChanges } from "./saved-changes.ts";
import { ShellTargets } from "./shell-targets.ts";
import { TargetResolver } from "./target-paths.ts";
import { TEMPORARY_PATH_PREFIX } from "./word-expander.ts";

const MAX_STEPS = 2000;

const GIT_HANDLERS: Record<RepositoryAction, (context: ConsequenceContext, command: GitCommand) => void> = {
  checkout: applyCheckout,
  switch: applySwitch,
  restore: applyRestore,
  "hard-reset": applyHardReset,
  "forced-removal": applyForcedRemoval,
  clean: applyClean,
  "drop-stash": applyStashDrop,
  "remove-worktree": applyWorktreeRemoval,
  push: applyPush,
};

type Step = { start: number } & ({ target: Target } | { invocation: Invocation; action: RepositoryAction });

/** `reads`: the disk can only add where links lead. `effects`: it can also add what is lost or pushed. */
export function getDiskDependency(analysis: ScriptAnalysis | undefined): "none" | "reads" | "effects" {
  if (!analysis?.graph) return "none";
  const steps = listSteps(analysis.graph);
  if (steps.length === 0) return "none";
  return steps.every((step) => "target" in step && step.target.access === "read") ? "reads" : "effects";
}

/** Fills `context.report` with what the script does to the disk if it starts in the directory `cwd`. */
export function findConsequences(context: ConsequenceContext, graph: DataFlowGraph, cwd: string): void {
  const files = new FileOperations(context);
  applyGraph(context, files, graph, cwd);
  const { createdPaths, moveOrigins, report } = context;
  // A directory that receives someone else's files is not the session's own.
  const destinations = [...moveOrigins.keys()];
  report.createdPaths = [...createdPaths.keys()].filter(
    (path) =>
      !path.startsWith(TEMPORARY_PATH_PREFIX) &&
      !destinations.some((destination) => isWithin(destination, path)),
  );
}

function applyGraph(
  context: ConsequenceContext,
  files: FileOperations,
  graph: DataFlowGraph,
  cwd: string,
): void {
  const resolver = new TargetResolver(graph, cwd, context);
  const shellTargets = new ShellTargets(context, files, resolver);
  const exemptWords = new Map<number, Target["value"] | undefined>();
  const steps = listSteps(graph).filter((step) => {
    const invocation = "target" in step ? step.target.invocation : step.invocation;
    return !invocation || !context.skippedInvocations.has(invocation);
  });
  const launchOffsets = graph.invocations
    .filter((invocation) => mayStartScript(invocation, graph))
    .slice(0, MAX_DEFINITIONS)
    .map(({ start }) => start)
    .sort((a, b) => b - a);
  const saveChangesUpTo = (offset: number): void => {
    while (launchOffsets.length > 0 && launchOffsets.at(-1)! <= offset)
      context.changesByOffset.set(launchOffsets.pop()!, context.copyChanges());
  };
  let savedChangesOffset: number | undefined;
  for (const [index, step] of steps.entries()) {
    saveChangesUpTo(step.start);
    if (index >= MAX_STEPS || context.disk.isExpired()) {
      const span = { start: step.start, end: step.start };
      context.addStatement(span, "The rest of the command was not checked against the disk.");
      if (steps.slice(index).some((next) => !("target" in next) || next.target.access !== "read"))
        context.addFinding(span, createFinding("unchecked-targets"));
      return;
    }
    const invocation = "target" in step ? step.target.invocation : step.invocation;
    const isRead = "target" in step && step.target.access === "read";
    // The targets of one command share its offset, and so what is saved before it.
    if (!isRead && step.start !== savedChangesOffset) {
      context.savedChanges = findSavedChanges(resolver, step.start, invocation);
      savedChangesOffset = step.start;
    }
    if ("action" in step)
      applyGitStep(context, openGitCommand(context, resolver, graph, step.invocation), step);
    else {
      const { value, access } = step.target;
      const isExempt = shellTargets.applyTarget(step.target);
      // One word can be the target of several commands, and must be exempt for all of them.
      if (access !== "read")
        exemptWords.set(
          value.start,
          isExempt && (!exemptWords.has(value.start) || exemptWords.get(value.start)) ? value : undefined,
        );
    }
  }
  saveChangesUpTo(Infinity);
  context.report.exemptSpans = [...exemptWords.values()].flatMap((word) => word ?? []);
  context.report.fileSpans = shellTargets.listFileSpans();
}

function applyGitStep(
  context: ConsequenceContext,
  command: GitCommand | "none" | undefined,
  step: { invocation: Invocation; action: RepositoryAction },
): void {
  const { invocation, action } = step;
  if (typeof command === "object") GIT_HANDLERS[action](context, command);
  else if (command === "none")
    context.addStatement(invocation, "Git would run outside any repository that exists now.");
  else if (action === "push")
    context.addStatement(invocation, "The branch and the remote of this push could not be established.");
  else if (action !== "switch") reportUnknownDiscard(context, step);
}

/** Lists the local file targets and repository actions, in the order of their commands. */
function listSteps({ targets, invocations }: DataFlowGraph): Step[] {
  const steps: Step[] = targets
    .filter(
      ({ access, location, value }) =>
        access !== "contact" &&
        location !== "remote" &&
        !(value.text.startsWith("/") && isProcessPath(value.text)),
    )
    .map((target) => ({ start: (target.invocation ?? target.value).start, target }));
  for (const invocation of invocations) {
    const target = findExpandedDestination(invocation);
    if (target) steps.push({ start: invocation.start, target });
    const depth = invocation.commands.length - 1;
    const effect = invocation.commands[depth]!.repositoryEffects?.find((condition) =>
      matchesCondition(condition, invocation, depth),
    );
    if (effect && invocation.location !== "remote")
      steps.push({ start: invocation.start, invocation, action: effect.action });
  }
  return steps.sort((a, b) => a.start - b.start);
}

/** In `mv file{.new,}`, one word holds both operands, so the graph has no target for it. */
function findExpandedDestination(invocation: Invocation): Target | undefined {
  const {
    operands: [value, second],
    directoryChange,
    location,
  } = invocation;
  if (
    !value ||
    second ||
    location === "remote" ||
    !value.fragments.some(({ kind, text }) => kind === "pattern" && text.includes("{"))
  )
    return undefined;
  const lacksDestination =
    hasBehavior(invocation, "copies") &&
    !listEffects(invocation).some(
      (effect) => effect.access === "write" && getOptionValues(invocation, effect.options).length > 0,
    );
  return lacksDestination ? { access: "write", value, invocation, directoryChange, location } : undefined;
}
