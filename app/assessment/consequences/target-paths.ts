import { compileGlob, escapeGlob, hasWildcard, unescapeGlob } from "../../text/globs.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { DirectoryEntry } from "../../workspace/workspace.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { DirectoryChange, ShellWord, Target } from "../../analysis/graph/model.ts";
import { DiskPathResolver } from "../../analysis/paths/disk-paths.ts";
import type { ConsequenceContext } from "./context.ts";
import { WordExpander } from "./word-expander.ts";

export const MAX_FILES = 20_000;
const DRIVE_PATH = /^[a-z]\\?:[\\/]/i;

/** The absolute paths that a word names. Their links are not resolved. */
export interface TargetPaths {
  paths: string[];
  /** The patterns that have wildcards, as absolute paths. One that matches nothing is also in `paths`. */
  globs: string[];
  /** False if a glob was not expanded completely. */
  isComplete: boolean;
  /** See `ExpandedWord`. */
  isCertain: boolean;
}

/** Resolves the words of one script to the paths on disk that they name. */
export class TargetResolver {
  readonly words: WordExpander;
  readonly context: ConsequenceContext;
  readonly graph: DataFlowGraph;
  readonly #directories: DiskPathResolver;

  constructor(graph: DataFlowGraph, cwd: string, context: ConsequenceContext) {
    const { home } = context.workspace;
    const findRepositoryRoot = (directory: string): string | undefined => {
      const repository = context.findRepository(context.disk.resolvePath(directory) ?? directory);
      return typeof repository === "string" ? undefined : repository.rootPath;
    };
    this.graph = graph;
    this.context = context;
    this.#directories = new DiskPathResolver(graph, { cwd, home, findRepositoryRoot });
    this.words = new WordExpander(graph, home, this.#directories);
  }

  /** Returns undefined if the directory is computed at run time, or does not exist, so that `cd` may fail. */
  resolveDirectory(directoryChange: DirectoryChange | undefined): string | undefined {
    const directory = this.#directories.resolveDirectory(directoryChange);
    if (!directoryChange || directory === undefined) return directory;
    const realPath = this.context.disk.resolvePath(directory);
    if (realPath !== undefined && this.context.isDirectory(realPath)) return directory;
    return this.#failsUnnoticed(directoryChange) ? this.#directories.resolveDirectory(undefined) : undefined;
  }

  /** Whether the script starts with this `cd` and ignores its status, as in `cd missing; rm a`. */
  #failsUnnoticed({ to }: DirectoryChange): boolean {
    const statement = this.graph.root?.commands[0];
    return (
      statement?.command.type === "Command" &&
      this.graph.invocations[0]?.name === "cd" &&
      to !== undefined &&
      to.end <= statement.end
    );
  }

  /** Returns undefined if `word` is computed at run time, or is relative and `directory` is undefined. */
  resolvePaths(
    word: ShellWord,
    directory: string | undefined,
    pathSyntax?: Target["pathSyntax"],
  ): TargetPaths | undefined {
    const expanded = this.words.expandWord(word, directory, pathSyntax);
    if (!expanded) return undefined;
    const result: TargetPaths = { paths: [], globs: [], isComplete: true, isCertain: expanded.isCertain };
    for (const relativePattern of expanded.patterns) {
      if (directory === undefined && !relativePattern.startsWith("/")) return undefined;
      // Seen from WSL, a drive is mounted under another name.
      if (DRIVE_PATH.test(relativePattern) && !DRIVE_PATH.test(this.context.realCwd)) return undefined;
      const pattern = toAbsolutePath(escapeGlob(directory ?? ""), relativePattern);
      const matches = hasWildcard(pattern) ? this.#expandGlob(pattern, result) : [];
      result.paths = result.paths.concat(matches.length > 0 ? matches : unescapeGlob(pattern));
    }
    return result;
  }

  #expandGlob(pattern: string, result: TargetPaths): string[] {
    const { disk } = this.context;
    const [root = "", ...segments] = pattern.split("/");
    const listMatches = (
      directory: string,
      segment: string,
      isMatch: (name: string) => boolean,
    ): DirectoryEntry[] => {
      if (!disk.getStatus(`${directory}/.`)) return [];
      const { entries, isComplete } = this.context.listDirectory(directory, MAX_FILES + 1);
      result.isComplete &&= isComplete;
      return entries.filter(
        ({ name }) => (!name.startsWith(".") || segment.startsWith(".")) && isMatch(name),
      );
    };
    result.globs.push(unescapeGlob(pattern));
    let paths = [root];
    for (const [index, segment] of segments.entries()) {
      if (!hasWildcard(segment)) paths = paths.map((path) => `${path}/${unescapeGlob(segment)}`);
      else if (segment === "**" && index < segments.length - 1) {
        // As in zsh, and in bash with `globstar`. It includes every match of plain bash. The loop visits what it appends.
        for (const path of paths)
          for (const { name, kind } of listMatches(path, segment, () => true))
            if (kind === "directory") paths.push(`${path}/${name}`);
      } else {
        const isMatch = compileGlob(segment);
        paths = paths.flatMap((path) =>
          listMatches(path, segment, isMatch).map(({ name }) => `${path}/${name}`),
        );
      }
    }
    return hasWildcard(segments.at(-1)!) && segments.at(-1) !== "**"
      ? paths
      : paths.filter((path) => disk.getStatus(path));
  }
}
