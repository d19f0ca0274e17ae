import { compileGlob, hasWildcard, unescapeGlob } from "../../text/globs.ts";
import { isWithin, toAbsolutePath } from "../../text/paths.ts";
import type { GitRepository } from "../../workspace/git/repository.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { type ConsequenceContext, findAncestorIn } from "./context.ts";
import { collapseDotSegments } from "./links.ts";
import type { TargetResolver } from "./target-paths.ts";

const REDIRECTING_OPTIONS = ["--git-dir", "--work-tree", "--bare"];
const REDIRECTING_VARIABLE = /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR)$/;
const PATHSPEC_MAGIC = /^:(?:\(([^)]*)\)|([/!^]*):?)/;

/** A git invocation with the repository that it acts on. */
export class GitCommand {
  readonly invocation: Invocation;
  readonly repository: GitRepository;
  /** The real path of git's working directory, after `-C`. */
  readonly directory: string;
  readonly #resolver: TargetResolver;

  constructor(
    invocation: Invocation,
    repository: GitRepository,
    directory: string,
    resolver: TargetResolver,
  ) {
    this.invocation = invocation;
    this.repository = repository;
    this.directory = directory;
    this.#resolver = resolver;
  }

  /** The graph of the script that holds the invocation. */
  get graph(): DataFlowGraph {
    return this.#resolver.graph;
  }

  /** Counts the occurrences of the subcommand's options `names`. */
  countOptions(...names: string[]): number {
    return this.#listOptions(names).length;
  }

  getOptionValues(...names: string[]): ShellWord[] {
    return this.#listOptions(names).flatMap(({ value }) => value ?? []);
  }

  /** Returns the number of operands before `--`, or undefined if there is none. */
  findDoubleDash(): number | undefined {
    const index = this.invocation.tokens
      .at(-1)!
      .filter(({ type }) => type !== "option")
      .findIndex(({ type }) => type === "double-dash");
    return index < 0 ? undefined : index;
  }

  /** Returns undefined unless `word` has exactly one static value. */
  getText(word: ShellWord): string | undefined {
    if (word.isStatic && !word.text.startsWith("~")) return word.text;
    const patterns = this.#resolver.words.expandWord(word, undefined)?.patterns;
    return patterns?.length === 1 ? unescapeGlob(patterns[0]!) : undefined;
  }

  /** Returns the values of the setting `name`, with those that `-c` gives. */
  getSettings(name: string): string[] {
    const prefix = `${name.toLowerCase()}=`;
    const overrides = listGlobalValues(this.invocation, "-c").filter(({ text }) =>
      text.toLowerCase().startsWith(prefix),
    );
    return [
      ...(this.repository.config.get(name) ?? []),
      ...overrides.map(({ text }) => text.slice(prefix.length)),
    ];
  }

  /** Returns a predicate on paths relative to the root, or undefined if a pathspec cannot be evaluated. */
  compilePathspecs(words: ShellWord[]): ((path: string) => boolean) | undefined {
    if (this.invocation.argumentSource || this.countOptions("--pathspec-from-file") > 0) return undefined;
    const included: ((path: string) => boolean)[] = [];
    const excluded: typeof included = [];
    for (const word of words) {
      const patterns = this.#resolver.words.expandWord(word, this.directory)?.patterns;
      if (!patterns) return undefined;
      for (const pattern of patterns) {
        const [magic = "", longForm = "", shortForm = ""] = PATHSPEC_MAGIC.exec(unescapeGlob(pattern)) ?? [];
        if (!/^(?:(?:top|exclude),?)*$/.test(longForm)) return undefined;
        const isFromRoot = longForm.includes("top") || shortForm.includes("/");
        const text = unescapeGlob(pattern).slice(magic.length);
        const isShellGlob = !magic && hasWildcard(pattern);
        const matches = isShellGlob ? this.#resolver.resolvePaths(word, this.directory) : undefined;
        if (matches && !matches.isComplete) return undefined;
        // The shell passes a glob on to git only if it matches nothing.
        const paths = matches?.paths ?? [
          toAbsolutePath(isFromRoot ? this.repository.rootPath : this.directory, text),
        ];
        const matcher = this.#compilePaths(paths, matches?.globs ?? paths);
        (longForm.includes("exclude") || /[!^]/.test(shortForm) ? excluded : included).push(matcher);
      }
    }
    if (included.length === 0) included.push(this.#compilePaths([this.directory], []));
    return (path) => included.some((isMatch) => isMatch(path)) && !excluded.some((isMatch) => isMatch(path));
  }

  /** Each of `paths` selects everything below it. One that is in `globs` is also a pattern, whose `*` matches slashes. */
  #compilePaths(paths: string[], globs: string[]): (path: string) => boolean {
    const { rootPath } = this.repository;
    const toRelativePath = (path: string): string[] => {
      const collapsed = this.#resolver.context.resolveKnownPrefix(collapseDotSegments(path));
      return isWithin(collapsed, rootPath) ? [collapsed.slice(rootPath.length + 1)] : [];
    };
    const literals = new Set(paths.flatMap(toRelativePath));
    const matchers = paths
      .filter((path) => globs.includes(path))
      .flatMap(toRelativePath)
      .filter(hasWildcard)
      .map(compileGlob);
    if (literals.has("")) return () => true;
    return (path) =>
      findAncestorIn(literals, path) !== undefined || matchers.some((isMatch) => isMatch(path));
  }

  #listOptions(names: string[]): { value?: ShellWord }[] {
    return this.invocation.tokens
      .slice(1)
      .flat()
      .flatMap((token) => (token.type === "option" && names.includes(token.name) ? token : []));
  }
}

/** Returns `none` outside a repository, and undefined if the repository cannot be determined or read. */
export function openGitCommand(
  context: ConsequenceContext,
  resolver: TargetResolver,
  graph: DataFlowGraph,
  invocation: Invocation,
): GitCommand | "none" | undefined {
  const isRedirected =
    invocation.tokens[0]!.some(
      (token) => token.type === "option" && REDIRECTING_OPTIONS.includes(token.name),
    ) || graph.assignments.some(({ name }) => REDIRECTING_VARIABLE.test(name));
  if (isRedirected) return undefined;
  let directory = invocation.location ? undefined : resolver.resolveDirectory(invocation.directoryChange);
  for (const word of listGlobalValues(invocation, "-C")) {
    const paths = resolver.resolvePaths(word, directory)?.paths;
    directory = paths?.length === 1 ? paths[0] : undefined;
  }
  const realDirectory = directory && context.disk.resolvePath(directory);
  if (!realDirectory || context.disk.getStatus(realDirectory)?.kind !== "directory") return undefined;
  const repository = context.findRepository(realDirectory);
  if (typeof repository === "string") return repository === "none" ? repository : undefined;
  return new GitCommand(invocation, repository, realDirectory, resolver);
}

function listGlobalValues({ tokens }: Invocation, name: string): ShellWord[] {
  return tokens[0]!.flatMap((token) => (token.type === "option" && token.name === name && token.value) || []);
}
