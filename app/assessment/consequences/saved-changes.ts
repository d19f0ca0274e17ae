import type { FileState, GitRepository } from "../../workspace/git/repository.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation, Target } from "../../analysis/graph/model.ts";
import { findAncestorIn, type SavedChanges } from "./context.ts";
import { openGitCommand } from "./git-command.ts";
import { getGitRole, type GitSave, parseGitSave } from "./git-saves.ts";
import { findPrecedingCommands } from "./preceding-commands.ts";
import type { TargetResolver } from "./target-paths.ts";

/** Bounds the work for one step, which is repeated for every step of a script. */
const MAX_GRAPH_SIZE = 500;
/** Programs that write no file but the targets that their specs declare. */
const PREDICTABLE_PROGRAMS = new Set(
  "cat cd cp date echo grep head ls mkdir mv printf pwd rm rmdir sleep tail tee test touch true wc".split(
    " ",
  ),
);
/** `.git`, `.gitignore`, `.gitattributes` and `.gitconfig` decide what git saves, or hold it. */
const GIT_PATH_PATTERN = /(?:^|\/)\.git(?:ignore|attributes|config)?(?:\/|$)/;
const EXTENT_STATES: Record<GitSave["extent"], FileState[]> = {
  staged: ["staged"],
  tracked: ["staged", "modified"],
  untracked: ["staged", "modified", "untracked"],
  ignored: ["staged", "modified", "untracked", "ignored"],
};

/** `path` is relative to the repository's root, and `state` is its present one. */
type FileSelector = (path: string, state: FileState) => boolean;

interface Selection {
  rootPath: string;
  isSelected: FileSelector;
  /** It takes every change to a tracked file. */
  isComplete: boolean;
}

interface Snapshot extends Selection {
  subcommand: "commit" | "stash";
}

class ChainSavedChanges implements SavedChanges {
  readonly #snapshots: Snapshot[];
  /** The real paths that are written between the first snapshot and the step. */
  readonly #writtenPaths: ReadonlySet<string>;

  constructor(snapshots: Snapshot[], writtenPaths: ReadonlySet<string>) {
    this.#snapshots = snapshots;
    this.#writtenPaths = writtenPaths;
  }

  findSavingSubcommand(
    repository: GitRepository,
    path: string,
    state = repository.getFileState(path),
  ): Snapshot["subcommand"] | undefined {
    if (
      repository.isAssumedUnchanged(path) ||
      findAncestorIn(this.#writtenPaths, `${repository.rootPath}/${path}`)
    )
      return undefined;
    return this.#snapshots.find(
      ({ rootPath, isSelected }) => rootPath === repository.rootPath && isSelected(path, state),
    )?.subcommand;
  }

  findCompleteSubcommand(repository: GitRepository): Snapshot["subcommand"] | undefined {
    if (this.#writtenPaths.size > 0) return undefined;
    return this.#snapshots.find(({ rootPath, isComplete }) => rootPath === repository.rootPath && isComplete)
      ?.subcommand;
  }
}

/** Returns what is saved before the step at `offset`. `stepInvocation` is undefined for a redirection. */
export function findSavedChanges(
  resolver: TargetResolver,
  offset: number,
  stepInvocation: Invocation | undefined,
): SavedChanges | undefined {
  const { graph } = resolver;
  if (graph.invocations.length + graph.targets.length > MAX_GRAPH_SIZE || graph.functions.size > 0)
    return undefined;
  const preceding = findPrecedingCommands(graph, offset);
  const firstSave = preceding?.succeeded.find(parseGitSave);
  if (!preceding || !firstSave) return undefined;
  const { succeeded, current } = preceding;
  const isPartOfStep = (invocation: Invocation): boolean =>
    stepInvocation
      ? isSelfOrAncestor(invocation, stepInvocation)
      : current.isSimple && invocation.start === current.start;
  const earlierInvocations = graph.invocations.filter(
    (invocation) => invocation.start < current.end && !isPartOfStep(invocation),
  );
  const isUnpredictable = (invocation: Invocation): boolean =>
    invocation.name === "git"
      ? getGitRole(invocation) === "other"
      : invocation.start > firstSave.start && !PREDICTABLE_PROGRAMS.has(invocation.program.text);
  const changedTargets = graph.targets.filter(
    (target) =>
      (target.access === "write" || target.access === "delete") && getTargetStart(target) < current.end,
  );
  if (
    earlierInvocations.some(isUnpredictable) ||
    changedTargets.some(({ value }) => GIT_PATH_PATTERN.test(value.text))
  )
    return undefined;

  // A command that resets files may also untrack or unstage them, so no later snapshot is certain.
  const resetOffset = Math.min(
    ...earlierInvocations
      .filter((invocation) => getGitRole(invocation) === "resets")
      .map(({ start }) => start),
  );
  const snapshots = listSnapshots(
    resolver,
    succeeded.filter(({ start }) => start <= resetOffset),
  );
  const writtenPaths = resolveWrittenPaths(
    resolver,
    changedTargets.filter((target) => {
      const start = getTargetStart(target);
      return target.access === "write" && start >= firstSave.start && start < offset;
    }),
  );
  return writtenPaths && snapshots.length > 0 ? new ChainSavedChanges(snapshots, writtenPaths) : undefined;
}

function isSelfOrAncestor(candidate: Invocation, invocation: Invocation | undefined): boolean {
  return (
    invocation !== undefined && (invocation === candidate || isSelfOrAncestor(candidate, invocation.parent))
  );
}

function getTargetStart({ invocation, value }: Target): number {
  return (invocation ?? value).start;
}

function listSnapshots(resolver: TargetResolver, invocations: Invocation[]): Snapshot[] {
  const { context, graph } = resolver;
  const dropsStash = graph.invocations.some((invocation) =>
    /^(?:drop|clear)$/.test(getStashVerb(invocation) ?? ""),
  );
  const additions: Selection[] = [];
  const snapshots: Snapshot[] = [];
  for (const invocation of invocations) {
    const save = parseGitSave(invocation);
    const command = save && openGitCommand(context, resolver, graph, invocation);
    if (!save || typeof command !== "object") continue;
    const { subcommand, pathspecs, extent } = save;
    const { rootPath } = command.repository;
    const matchesPath = pathspecs.length > 0 ? command.compilePathspecs(pathspecs) : () => true;
    if (!matchesPath || (subcommand === "stash" && dropsStash)) continue;
    const isWholeTree =
      pathspecs.length === 0 ||
      (command.directory === rootPath && pathspecs.every(({ text }) => text === "."));
    const staged = subcommand === "add" ? [] : additions.filter((addition) => addition.rootPath === rootPath);
    const selection: Selection = {
      rootPath,
      isSelected: (path, state) =>
        matchesPath(path) &&
        (EXTENT_STATES[extent].includes(state) || staged.some(({ isSelected }) => isSelected(path, state))),
      isComplete: isWholeTree && (extent !== "staged" || staged.some(({ isComplete }) => isComplete)),
    };
    if (subcommand === "add") additions.push(selection);
    else snapshots.push({ ...selection, subcommand });
  }
  return snapshots;
}

/** Returns undefined if one of `targets` cannot be resolved. Devices are omitted. */
function resolveWrittenPaths(resolver: TargetResolver, targets: Target[]): Set<string> | undefined {
  const realPaths = new Set<string>();
  for (const { value, directoryChange } of targets) {
    const resolved = resolver.resolvePaths(value, resolver.resolveDirectory(directoryChange));
    if (!resolved?.isComplete || !resolved.isCertain) return undefined;
    for (const path of resolved.paths)
      if (!path.startsWith("/dev/")) realPaths.add(resolver.context.disk.resolvePath(path) ?? path);
  }
  return realPaths;
}

/** Returns undefined unless `invocation` is `git stash`. */
function getStashVerb({ name, subcommands, operands }: Invocation): string | undefined {
  const isStash = name === "git" && subcommands[0]?.text === "stash";
  return isStash ? ((subcommands[1] ?? operands[0])?.text ?? "push") : undefined;
}

/** Whether a command before `invocation` adds or removes a stash, which renumbers the others. */
export function followsStashChange({ invocations }: DataFlowGraph, invocation: Invocation): boolean {
  return invocations.some(
    (other) => other.start < invocation.start && !/^(?:list|show|apply)$/.test(getStashVerb(other) ?? "list"),
  );
}
