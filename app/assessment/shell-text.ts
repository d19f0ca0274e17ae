import type { Block } from "../analysis/graph/control-flow.ts";
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import type { DirectoryChange, FlowNode, Invocation, ShellWord, Target } from "../analysis/graph/model.ts";
import type { ShellValue } from "../analysis/graph/shell-state.ts";
import { type Certainty, TEMPORARY_PATH_PREFIX, WordResolver } from "../analysis/paths/word-resolver.ts";
import { escapeGlob, hasWildcard, unescapeGlob } from "../text/globs.ts";
import { collapseDotSegments, toAbsolutePath } from "../text/paths.ts";
import { expandGlob } from "../workspace/glob-expansion.ts";
import { isDirectoryEntry } from "../workspace/overlay.ts";
import type { Uncertainty } from "./operations.ts";
import type { Execution, WalkContext } from "./walk-context.ts";

/** Absolute paths. Their links are not resolved. */
export interface ResolvedPaths {
  paths: string[];
  certainty: Certainty;
}

export interface TargetPaths extends ResolvedPaths {
  /** The patterns that have wildcards. One that matches nothing is also in `paths`. */
  globs: string[];
  /** False if a glob was not expanded completely. */
  isComplete: boolean;
}

interface DirectoryState extends ResolvedPaths {
  execution: Execution;
  /** Those of `paths` that a `cd` may enter. */
  enterablePaths: string[];
}

const MAX_VALUE_COUNT = 256;
const MAX_DIRECTORY_COUNT = 16;
const MAX_PATH_LENGTH = 4096;
const DRIVE_PATH = /^[a-z]\\?:[\\/]/i;
const UNKNOWN_PATHS: ResolvedPaths = { paths: [], certainty: "unknown" };

/** One run of an analyzed text: its working directory at each command, and the paths that its words name. */
export class ShellText {
  readonly text: string;
  readonly graph: DataFlowGraph;
  readonly words: WordResolver;
  readonly inheritedVariables: ReadonlyMap<string, ShellValue>;
  /** A `cd` has run an unknown number of times, as in a loop. */
  hasUncertainDirectory = false;
  readonly #context: WalkContext;
  readonly #cwd: string;
  readonly #states = new Map<DirectoryChange, DirectoryState>();
  readonly #invocationDirectories = new Map<Invocation, ResolvedPaths>();
  /** The functions that are running, each with the directories of its caller. */
  readonly #calls: { body: Block; directories: ResolvedPaths }[] = [];

  constructor(
    context: WalkContext,
    text: string,
    graph: DataFlowGraph,
    cwd: string,
    variables: ReadonlyMap<string, ShellValue>,
  ) {
    this.text = text;
    this.graph = graph;
    this.inheritedVariables = variables;
    this.#context = context;
    this.#cwd = cwd;
    this.words = new WordResolver(graph, {
      cwd,
      home: context.workspace.home,
      maxValueCount: MAX_VALUE_COUNT,
      getDirectory: (invocation) =>
        getExactPath(this.#invocationDirectories.get(invocation) ?? UNKNOWN_PATHS),
      findRepositoryRoot(directory) {
        const repository = context.findRepository(context.disk.resolvePath(directory) ?? directory);
        return typeof repository === "string" ? undefined : repository.rootPath;
      },
    });
  }

  /** Returns the working directories of `invocation`, which is about to run. */
  enterInvocation(invocation: Invocation): ResolvedPaths {
    const directories = this.resolveDirectories(invocation.directoryChange);
    this.#invocationDirectories.set(invocation, directories);
    return directories;
  }

  /** Calls `walkBody` for a call of the function `body` from `directories`. It does nothing for a recursive call. */
  runFunction(body: Block, directories: ResolvedPaths, walkBody: () => void): void {
    if (this.#calls.some((call) => call.body === body)) return;
    this.#calls.push({ body, directories });
    walkBody();
    this.#calls.pop();
    this.hasUncertainDirectory ||= body.changesDirectory;
  }

  /** Records that the current command, which runs in `directories`, makes `change`. */
  changeDirectory(change: DirectoryChange, directories: ResolvedPaths): void {
    const { overlay, execution, opaqueCommands } = this.#context;
    const target = this.#resolveChange(change, directories);
    const entryLists = target.paths.map((path) =>
      overlay.tracePath(path, true).flatMap(({ realPath }) => overlay.listEntries(realPath)),
    );
    const isTemporary = (index: number): boolean => isTemporaryRoot(target.paths[index]!);
    execution.isReliable =
      target.certainty !== "unknown" &&
      entryLists.every(
        (entries, index) => isTemporary(index) || (entries.length > 0 && entries.every(isDirectoryEntry)),
      );
    const enterablePaths = target.paths.filter(
      (_path, index) =>
        opaqueCommands.length > 0 || isTemporary(index) || entryLists[index]!.some(isDirectoryEntry),
    );
    this.#states.set(change, { ...target, execution, enterablePaths });
  }

  /** Lists every directory that the shell may be in after `change`. A `cd` may fail, or be skipped. */
  resolveDirectories(change: DirectoryChange | undefined): ResolvedPaths {
    const results: ResolvedPaths[] = [];
    const call = this.#calls.at(-1);
    for (let current = change; ; current = current.previous) {
      if (results.length > MAX_DIRECTORY_COUNT) results.push(UNKNOWN_PATHS);
      else if (call && current === call.body.directoryChange) results.push(call.directories);
      else if (!current) results.push({ paths: [this.#cwd], certainty: "exact" });
      else {
        // Code changes its directory without a command.
        if (!current.invocation && !this.#states.has(current)) this.#enterFromCode(current);
        const state = this.#states.get(current);
        const isCertain = state && (state.execution.isCertain() || !current.invocation);
        if (state) results.push(isCertain ? state : { ...state, paths: state.enterablePaths });
        if (!isCertain) continue;
      }
      break;
    }
    const paths = [...new Set(results.flatMap((result) => result.paths))];
    const isUnknown =
      this.hasUncertainDirectory ||
      paths.length > MAX_DIRECTORY_COUNT ||
      results.some(({ certainty }) => certainty === "unknown");
    return {
      paths: paths.slice(0, MAX_DIRECTORY_COUNT),
      certainty: isUnknown ? "unknown" : paths.length > 1 ? "superset" : "exact",
    };
  }

  /** Returns the paths that `word` names in `directories`, with its globs expanded. */
  resolvePaths(word: ShellWord, directories: ResolvedPaths, pathSyntax?: Target["pathSyntax"]): TargetPaths {
    const { overlay, realCwd } = this.#context;
    const { patterns, certainty } = this.words.resolveWord(word, getExactPath(directories), pathSyntax);
    const result: TargetPaths = { paths: [], globs: [], isComplete: true, certainty };
    // `{}` is what `find -exec` and `xargs -I` replace.
    if (word.text.includes("{}")) return { ...result, certainty: "unknown" };
    const hasOtherHome = word.text.startsWith("~") && this.#isAssigned("HOME");
    if (hasOtherHome || this.#maySplitElsewhere(word)) result.certainty = "unknown";
    for (const relativePattern of patterns) {
      const isAbsolute = relativePattern.startsWith("/") || DRIVE_PATH.test(relativePattern);
      // Seen from WSL, a drive is mounted under another name.
      const isForeign = DRIVE_PATH.test(relativePattern) && !DRIVE_PATH.test(realCwd);
      if (!isAbsolute) result.certainty = combineCertainties(result.certainty, directories.certainty);
      if (isForeign) result.certainty = "unknown";
      for (const directory of isForeign ? [] : isAbsolute ? [""] : directories.paths) {
        const pattern = toAbsolutePath(escapeGlob(directory), relativePattern);
        // Setting this variable makes a glob match hidden files too.
        const matchesHidden = this.#isAssigned("GLOBIGNORE");
        const matches = hasWildcard(pattern) ? expandGlob(pattern, overlay, matchesHidden) : undefined;
        if (matches) result.globs.push(unescapeGlob(pattern));
        // In bash without `globstar`, `**` matches one directory only.
        if (matches && pattern.includes("/**/"))
          result.certainty = combineCertainties(result.certainty, "superset");
        if (matches && matchesHidden) result.certainty = "unknown";
        if (!matches && this.#mayLeaveMissingDirectory(unescapeGlob(pattern)))
          result.certainty = combineCertainties(result.certainty, "superset");
        result.isComplete &&= matches?.isComplete ?? true;
        result.paths = result.paths.concat(matches?.paths.length ? matches.paths : unescapeGlob(pattern));
      }
    }
    return result;
  }

  /** Returns the fields that the shell makes of `word` in `directory`, or undefined if they are not certain. */
  expandFields(word: ShellWord, directory: string | undefined): string[] | undefined {
    const { patterns, certainty } = this.words.resolveWord(word, directory);
    if (certainty !== "exact" || this.#maySplitElsewhere(word)) return undefined;
    const fields: string[][] = [];
    for (const pattern of patterns) {
      const isAbsolute = pattern.startsWith("/");
      if (pattern.includes("\0") || (hasWildcard(pattern) && !isAbsolute && !directory)) return undefined;
      const prefix = isAbsolute ? "" : `${directory}/`;
      const matches = hasWildcard(pattern)
        ? expandGlob(escapeGlob(prefix) + pattern, this.#context.overlay)
        : { paths: [], isComplete: true };
      if (!matches.isComplete) return undefined;
      fields.push(
        matches.paths.length > 0
          ? matches.paths.map((path) => path.slice(prefix.length))
          : [unescapeGlob(pattern)],
      );
    }
    return fields.flat();
  }

  /** Lists the first of `operands` that expands to an option, as `$flags` does after `flags=-r`. */
  findComputedOption(operands: ShellWord[]): Uncertainty[] {
    const word = operands.find(
      (operand) =>
        !operand.isStatic && this.words.resolveWord(operand).patterns.some((text) => text.startsWith("-")),
    );
    return word ? [{ kind: "option", name: word.text, risksWork: true }] : [];
  }

  /** Whether the last `..` in `path` follows what may be no directory, in which case the path names nothing. */
  #mayLeaveMissingDirectory(path: string): boolean {
    const { overlay } = this.#context;
    const index = path.lastIndexOf("/../");
    return (
      index > 0 &&
      !overlay
        .tracePath(path.slice(0, index), true)
        .every(({ realPath }) => overlay.listEntries(realPath).every(isDirectoryEntry))
    );
  }

  #listValues(name: string): FlowNode[] {
    return this.graph.variables.get(name)?.from ?? [];
  }

  /** Whether the variable `name` may have a value that is not empty. */
  #isAssigned(name: string): boolean {
    return this.#listValues(name).some((node) => node.kind !== "value" || node.text !== "");
  }

  /** Whether `word` has an unquoted expansion, and the text gives `IFS` other characters than whitespace. */
  #maySplitElsewhere(word: ShellWord): boolean {
    return (
      hasUnquotedExpansion(word) &&
      this.#listValues("IFS").some((node) => node.kind !== "value" || /\S/.test(node.text))
    );
  }

  #enterFromCode(change: DirectoryChange): void {
    const pending: DirectoryChange[] = [];
    for (
      let current: DirectoryChange | undefined = change;
      current && !current.invocation && !this.#states.has(current);
      current = current.previous
    )
      pending.push(current);
    for (const next of pending.reverse()) {
      const target = this.#resolveChange(next, this.resolveDirectories(next.previous));
      this.#states.set(next, { ...target, execution: this.#context.execution, enterablePaths: [] });
    }
  }

  #resolveChange({ to, previous, invocation }: DirectoryChange, directories: ResolvedPaths): ResolvedPaths {
    if (!to)
      return {
        paths: [this.#context.workspace.home],
        certainty: invocation?.name === "pushd" || this.#isAssigned("HOME") ? "unknown" : "exact",
      };
    if (to.text === "-") return previous ? this.resolveDirectories(previous.previous) : UNKNOWN_PATHS;
    const { paths, certainty, isComplete } = this.resolvePaths(to, directories);
    // The shell removes `..` before it follows links, unless it is given `-P`.
    const isLogical = invocation !== undefined && !invocation.options.has("-P");
    const mayBeSearched = this.#isAssigned("CDPATH") && !/^(?:\.{0,2}\/|~|\.{1,2}$)/.test(to.text);
    const shortPaths = paths.filter(({ length }) => length <= MAX_PATH_LENGTH);
    return {
      paths: shortPaths.map((path) =>
        isLogical && !path.startsWith(TEMPORARY_PATH_PREFIX) ? collapseDotSegments(path) : path,
      ),
      certainty: isComplete && !mayBeSearched && shortPaths.length === paths.length ? certainty : "unknown",
    };
  }
}

/** Whether `path` stands for the very path that `mktemp` prints. */
export function isTemporaryRoot(path: string): boolean {
  return path.startsWith(TEMPORARY_PATH_PREFIX) && path.lastIndexOf("/") === 0;
}

/** Whether the shell may split `word` into several fields. */
export function hasUnquotedExpansion({ fragments }: ShellWord): boolean {
  return fragments.some(({ kind, quoted }) => kind === "expansion" && !quoted);
}

export function getExactPath({ paths, certainty }: ResolvedPaths): string | undefined {
  return certainty === "exact" && paths.length === 1 ? paths[0] : undefined;
}

function combineCertainties(first: Certainty, second: Certainty): Certainty {
  return first === "unknown" || second === "exact" ? first : second;
}
