// The one walk through a request, in the order in which its commands run.
import type { Block, Guard, Segment } from "../analysis/graph/control-flow.ts";
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import type { DirectoryChange, Invocation, Target } from "../analysis/graph/model.ts";
import { getInnermostCommand } from "../programs/command-line.ts";
import { hasBehavior } from "../programs/conditions.ts";
import { toAbsolutePath } from "../text/paths.ts";
import { logCommandChanges, logNamedPaths } from "./consequences/command-changes.ts";
import { recordCheckedOutDirectories } from "./consequences/checkouts.ts";
import { mayHoldUncommittedWork } from "./consequences/file-operations.ts";
import { applyGitCommand, dependsOnRepository } from "./consequences/git-effects.ts";
import { isProcessPath } from "./consequences/links.ts";
import {
  forcesCheckout,
  forcesReplacement,
  hasUnknownSuppliedPaths,
  isModeled,
  listUnknownOptions,
  mayChangeBranch,
} from "./consequences/modeled-commands.ts";
import { applyTarget, findExpandedDestination } from "./consequences/shell-targets.ts";
import { mayRunHooks } from "./scripts/git-hooks.ts";
import { findPinnedFiles, listParents, mayStartScript } from "./scripts/launches.ts";
import { listScriptWords } from "./scripts/named-scripts.ts";
import { getExactPath, type ResolvedPaths, type ShellText } from "./shell-text.ts";
import type { Execution, WalkContext } from "./walk-context.ts";

/** `complete`: everything that the invocation runs was walked. `replaced`: so is the program that it seems to start. */
export type FollowOutcome = "none" | "partial" | "complete" | "replaced";
export interface Follower {
  /** Walks the tasks and files that `invocation` starts in one of `directories`. */
  followInvocation(invocation: Invocation, directories: ResolvedPaths): FollowOutcome;
  /** Pins the hooks of a git command. Some run after its changes, so it is called once those are applied. */
  pinHooks(invocation: Invocation, directories: ResolvedPaths): void;
}

/** A run of commands of which each is certain to have run by the time of the next. */
interface Region {
  isOpen: boolean;
}

const MAX_COMMANDS = 10_000;
const MAX_TARGETS = 2000;
const MAX_NAMED_PATHS = 32;
/** These succeed whenever they run. */
const RELIABLE_PROGRAM = /^(?:echo|export|printf|pwd|set|true|:)$/;

/** `reads`: the disk can only add pins, and where links lead. `effects`: it can also add what is lost, pushed or started. */
export function getDiskDependency(graph: DataFlowGraph | undefined): "none" | "reads" | "effects" {
  const targets = graph?.targets.filter(isLocalFile) ?? [];
  const hasEffects =
    targets.some(({ access }) => access !== "read") ||
    graph?.invocations.some(
      (invocation) =>
        mayStartScript(invocation, graph) ||
        (invocation.location !== "remote" &&
          (invocation.name === "git"
            ? dependsOnRepository(invocation)
            : findExpandedDestination(invocation) ||
              hasBehavior(invocation, "changes-working-tree") ||
              forcesCheckout(invocation) ||
              forcesReplacement(invocation) ||
              hasUnknownSuppliedPaths(invocation, [], graph))),
    );
  if (hasEffects) return "effects";
  if (targets.length > 0) return "reads";
  const hasPins = graph?.invocations.some(
    (invocation) =>
      mayRunHooks(invocation) || findPinnedFiles(invocation) || listScriptWords(invocation).length > 0,
  );
  return hasPins ? "reads" : "none";
}

function isLocalFile({ access, location, value }: Target): boolean {
  return (
    access !== "contact" &&
    location !== "remote" &&
    !(value.text.startsWith("/") && isProcessPath(value.text))
  );
}

/** Walks one text: it applies each command to the overlay of `context`, and records its operations. */
export class ScriptWalk {
  /** The programs that a package manager does not start, since a script has the same name. */
  readonly replacedInvocations = new Set<Invocation>();
  readonly #context: WalkContext;
  readonly #shellText: ShellText;
  readonly #follower: Follower;
  readonly #targets: Map<Invocation | undefined, Target[]>;
  readonly #directoryChanges = new Map<Invocation, DirectoryChange>();
  /** Whether all the code is known that an interpreter runs, or that a word holds. */
  readonly #isCodeComplete = new Map<unknown, boolean>();
  readonly #functions = new Map<string, Block>();
  readonly #calledFunctions = new Set<Block>();
  readonly #deferredBlocks = new Set<Block>();
  /** The latest run of each invocation, and of each target that has none. */
  readonly #executions = new Map<Invocation | Target, Execution>();
  readonly #succeeded = new Set<Execution>();
  /** The commands that are not understood. Each takes effect after what it starts, such as its inline code. */
  #pendingRecords: (() => void)[] = [];
  #region: Region = { isOpen: true };
  #isInLoop = false;

  constructor(context: WalkContext, shellText: ShellText, follower: Follower) {
    const { targets, invocations, executions, directoryChange } = shellText.graph;
    this.#context = context;
    this.#shellText = shellText;
    this.#follower = follower;
    this.#targets = Map.groupBy(targets.filter(isLocalFile), ({ invocation }) => invocation);
    for (const { executor, span, complete } of executions)
      for (const key of [executor, span])
        this.#isCodeComplete.set(key, complete && (this.#isCodeComplete.get(key) ?? true));
    for (const last of [directoryChange, ...[...invocations, ...targets].map((item) => item.directoryChange)])
      for (
        let change = last;
        change && !(change.invocation && this.#directoryChanges.has(change.invocation));
        change = change.previous
      )
        if (change.invocation) this.#directoryChanges.set(change.invocation, change);
        else break;
  }

  /** Afterwards, no change of the text is certain: it may have ended early. */
  walkText(): void {
    const region = this.#region;
    this.#walkSteps(this.#shellText.graph.flow.getRoot());
    // A function may be called in a way that is not followed, as from a trap.
    for (const block of this.#functions.values())
      if (!this.#calledFunctions.has(block)) this.#deferredBlocks.add(block);
    for (const block of this.#deferredBlocks) this.#runInRegion(() => this.#walkSteps(block));
    region.isOpen = false;
  }

  #walkBlock(block: Block): void {
    const { pendingOperations } = this.#context;
    if (block.kind === "function") return void this.#functions.set(block.name!, block);
    if (block.kind === "command" || block.kind === "sequence") return this.#walkSteps(block);
    if (block.kind === "deferred") this.#deferredBlocks.add(block);
    const isOutermostLoop = block.kind === "loop" && !this.#isInLoop;
    this.#shellText.hasUncertainDirectory ||= block.kind === "loop" && block.changesDirectory;
    if (isOutermostLoop) {
      // The first pass leaves in the overlay what an earlier iteration may have done.
      const operationCount = pendingOperations.length;
      this.#isInLoop = true;
      this.#runInRegion(() => this.#walkSteps(block));
      if (!this.#context.isStopped) pendingOperations.length = operationCount;
    }
    this.#runInRegion(() => this.#walkSteps(block));
    if (isOutermostLoop) this.#isInLoop = false;
  }

  #runInRegion(walk: () => void): void {
    const outerRegion = this.#region;
    const region: Region = { isOpen: true };
    this.#region = region;
    walk();
    region.isOpen = false;
    this.#region = outerRegion;
  }

  #walkSteps({ steps }: Block): void {
    const outerRegion = this.#region;
    const outerRecords = this.#pendingRecords;
    const guarded: { execution: Execution | undefined; region: Region | undefined }[] = [];
    this.#pendingRecords = [];
    for (const step of steps) {
      if (step.type === "block") this.#walkBlock(step);
      else if (step.type === "segment") this.#walkSegment(step);
      else guarded.push(this.#passGuard(step));
    }
    for (const { execution, region } of guarded) {
      if (execution) this.#succeeded.delete(execution);
      if (region) region.isOpen = false;
    }
    for (const record of this.#pendingRecords) record();
    this.#pendingRecords = outerRecords;
    this.#region = outerRegion;
  }

  #passGuard({ invocation, exitsOnFailure }: Guard): {
    execution: Execution | undefined;
    region: Region | undefined;
  } {
    const execution = invocation && this.#executions.get(invocation);
    const mayFail = !exitsOnFailure && !execution?.isReliable;
    if (execution) this.#succeeded.add(execution);
    if (mayFail) this.#region = { isOpen: true };
    return { execution, region: mayFail ? this.#region : undefined };
  }

  #walkSegment({ invocationStart, invocationEnd, targetStart, targetEnd }: Segment): void {
    const { invocations, targets } = this.#shellText.graph;
    const ownTargets = targets
      .slice(targetStart, targetEnd)
      .filter((target) => !target.invocation && isLocalFile(target));
    // The shell opens its redirections first.
    const getOffset = (item: Invocation | Target): number =>
      "program" in item ? item.start : item.pathSyntax ? item.value.start : -1;
    const items = [...ownTargets, ...invocations.slice(invocationStart, invocationEnd)];
    if (ownTargets.some(({ pathSyntax }) => pathSyntax)) items.sort((a, b) => getOffset(a) - getOffset(b));
    for (const item of items) {
      if (!this.#startCommand(item)) return;
      if ("program" in item) this.#walkInvocation(item);
      else this.#applyTarget(item);
    }
  }

  /** Returns false if the walk has to stop. */
  #startCommand(item: Invocation | Target): boolean {
    const context = this.#context;
    if (context.isStopped) return false;
    if (++context.time > MAX_COMMANDS || context.targetCount > MAX_TARGETS || context.disk.isExpired()) {
      const { start } = "program" in item ? item : item.value;
      context.isStopped = true;
      context.addOperation({
        type: "unchecked",
        ...context.describeOrigin({ start, end: start }, [], "unknown"),
        reason: "limit",
        subject: "",
        isRisky: true,
      });
      return false;
    }
    const region = this.#region;
    const previous = this.#executions.get(item);
    if (previous && this.#isInLoop) context.voidExecution(previous);
    const execution: Execution = {
      isReliable: "program" in item && RELIABLE_PROGRAM.test(item.name),
      hasSucceeded: () => this.#succeeded.has(execution),
      isCertain: () => this.#succeeded.has(execution) || (execution.isReliable && region.isOpen),
    };
    this.#executions.set(item, execution);
    context.execution = execution;
    return true;
  }

  #applyTarget(target: Target): void {
    this.#context.targetCount++;
    applyTarget(this.#context, this.#shellText, target);
  }

  #walkInvocation(invocation: Invocation): void {
    const context = this.#context;
    const shellText = this.#shellText;
    const { execution } = context;
    if (listParents(invocation).some((parent) => this.replacedInvocations.has(parent))) return;
    const directories = shellText.enterInvocation(invocation);
    // A wrapper such as `command` or `xargs` starts a program, even if a function has its name.
    const isWrapped = invocation.parent?.spec?.wraps !== undefined || invocation.argumentSource !== undefined;
    const body = isWrapped ? undefined : this.#functions.get(invocation.program.text);
    if (body) {
      this.#calledFunctions.add(body);
      logNamedPaths({ context, shellText, directories }, invocation);
      return shellText.runFunction(body, directories, () => this.#runInRegion(() => this.#walkSteps(body)));
    }
    if (invocation.name === "unset") for (const { text } of invocation.operands) this.#functions.delete(text);
    const outcome = this.#follower.followInvocation(invocation, directories);
    context.execution = execution;
    if (outcome === "replaced") this.replacedInvocations.add(invocation);
    if (invocation.location === "remote") return;
    const change = this.#directoryChanges.get(invocation);
    if (change) shellText.changeDirectory(change, directories);
    const destination = findExpandedDestination(invocation);
    if (invocation.name === "git") applyGitCommand(context, shellText, invocation, directories);
    if (mayRunHooks(invocation)) this.#follower.pinHooks(invocation, directories);
    const targets = this.#targets.get(invocation) ?? [];
    if (targets.length === 0 && invocation.name !== "git")
      recordCheckedOutDirectories(context, shellText, invocation, directories);
    for (const target of destination ? [...targets, destination] : targets) this.#applyTarget(target);
    const isUnderstood =
      outcome === "none"
        ? invocation.name === "git" || isModeled(invocation, shellText) || this.#runsOnlyItsText(invocation)
        : outcome !== "partial";
    logCommandChanges({ context, shellText, directories }, invocation, targets, !isUnderstood);
    if (hasUnknownSuppliedPaths(invocation, targets, shellText.graph)) {
      context.recordUnchecked(invocation, "unknown-files", invocation.name);
      return context.recordOpaqueCommand(invocation.name, { risksWork: hasBehavior(invocation, "moves") });
    }
    if (!isUnderstood) this.#recordOpaqueCommand(invocation, directories);
  }

  /** Whether `invocation` is a shell, or a variable that names a program, and all of its code is in the graph. */
  #runsOnlyItsText(invocation: Invocation): boolean {
    const isShell = getInnermostCommand(invocation).interpreter?.language === "shell";
    if (!isShell && invocation.program.isStatic) return false;
    return this.#isCodeComplete.get(isShell ? invocation : invocation.program) === true;
  }

  #recordOpaqueCommand(invocation: Invocation, directories: ResolvedPaths): void {
    const context = this.#context;
    const { execution } = context;
    const { name, args, program } = invocation;
    const changesTree = hasBehavior(invocation, "changes-working-tree");
    const directory = getExactPath(directories);
    const namedPaths = args.slice(0, MAX_NAMED_PATHS).flatMap((word) => {
      const text = this.#shellText.words.resolveText(word, directory)?.replace(/^--[\w-]+=/, "");
      return (
        (text &&
          directory &&
          !text.startsWith("-") &&
          context.disk.resolvePath(toAbsolutePath(directory, text))) ||
        []
      );
    });
    const mayReplaceWork = forcesReplacement(invocation) && mayHoldUncommittedWork(context, namedPaths);
    if (changesTree || forcesCheckout(invocation) || mayReplaceWork)
      context.recordUnchecked(invocation, "unknown-files", name);
    // A program that is modeled apart from one option may move or replace other paths than it seems to.
    const risksWork = listUnknownOptions(invocation, this.#shellText).length > 0;
    const record = (): void =>
      context.recordOpaqueCommand(program.text.includes("/") ? program.text : name, {
        execution,
        namedPaths,
        changesTree,
        risksWork,
        mayChangeBranch: mayChangeBranch(invocation),
      });
    if (invocation.isUndeclaredWrapper) record();
    else this.#pendingRecords.push(record);
  }
}
