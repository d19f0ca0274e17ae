import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";
import type { Token } from "../../programs/argument-parser.ts";
import { hasWildcard, unescapeGlob } from "../../text/globs.ts";
import { collapseDotSegments, isWithin, toAbsolutePath } from "../../text/paths.ts";
import { compilePathMatcher } from "../../workspace/git/pathspecs.ts";
import type { GitRepository } from "../../workspace/git/repository.ts";
import type { Uncertainty } from "../operations.ts";
import type { ResolvedPaths, ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import type { PathSelector, RepositoryChanges } from "./repository-changes.ts";

const PLAIN_GLOBAL_OPTIONS = ["-C", "-c", "-P", "-p", "--no-pager", "--paginate", "--no-optional-locks"];
/** The settings that `-c` may give: `getSettings` applies them, or they change nothing that is reported. */
const PLAIN_SETTING =
  /^(?:(?:user|color|advice|commit|gpg|http|credential|protocol|push|remote|branch|clean)\.|core\.(?:pager|editor|quotepath|sshcommand|hookspath)=|submodule\.recurse\b)/i;
/** The variables that can select another repository, other settings or another meaning of pathspecs. */
const REDIRECTING_VARIABLE =
  /^(?:HOME|XDG_CONFIG_HOME|GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|CEILING_DIRECTORIES|CONFIG\w*|\w+_PATHSPECS))$/;
const PATHSPEC_MAGIC = /^:(?:\(([^)]*)\)|([/!^]*):?)/;

/** The arguments of git, split at its subcommand, whether or not that has a spec. */
export interface GitArguments {
  subcommand: string;
  globalTokens: Token<ShellWord>[];
  /** The tokens after `subcommand`. A further subcommand, such as `remove`, is an operand. */
  tokens: Token<ShellWord>[];
}

export function splitGitArguments({ tokens: [first = [], ...rest], subcommands }: Invocation): GitArguments {
  if (subcommands[0]) {
    const verbs = subcommands.slice(1).map((word) => ({ type: "operand" as const, word, mayBeValue: false }));
    return { subcommand: subcommands[0].text, globalTokens: first, tokens: [...verbs, ...rest.flat()] };
  }
  const index = first.findIndex(({ type }) => type === "operand");
  const token = first[index];
  if (token?.type !== "operand") return { subcommand: "", globalTokens: first, tokens: [] };
  return { subcommand: token.word.text, globalTokens: first.slice(0, index), tokens: first.slice(index + 1) };
}

/** A git invocation with the repository that it acts on. */
export class GitCommand {
  readonly context: WalkContext;
  readonly invocation: Invocation;
  readonly repository: GitRepository;
  readonly changes: RepositoryChanges;
  /** The real path of git's working directory, after `-C`. */
  readonly directory: string;
  readonly subcommand: string;
  readonly tokens: Token<ShellWord>[];
  readonly operands: ShellWord[];
  /** What is not understood about this command, apart from earlier ones. */
  readonly uncertainties: Uncertainty[] = [];
  readonly #shellText: ShellText;
  readonly #globalTokens: Token<ShellWord>[];

  constructor(
    context: WalkContext,
    shellText: ShellText,
    invocation: Invocation,
    repository: GitRepository,
    directory: string,
  ) {
    const { subcommand, globalTokens, tokens } = splitGitArguments(invocation);
    this.context = context;
    this.invocation = invocation;
    this.repository = repository;
    this.changes = context.getRepositoryChanges(repository);
    this.directory = directory;
    this.subcommand = subcommand;
    this.tokens = tokens;
    this.operands = tokens.flatMap((token) => (token.type === "operand" ? token.word : []));
    this.#shellText = shellText;
    this.#globalTokens = globalTokens;
  }

  /** As in "git stash". */
  get name(): string {
    return `git ${this.subcommand}`;
  }

  /** An option that is not understood, such as `--no-dry-run`, may override `--dry-run`. */
  get isDryRun(): boolean {
    return this.hasOption("-n", "--dry-run") && this.uncertainties.length === 0;
  }

  /** Counts the occurrences of the subcommand's options `names`. */
  countOptions(...names: string[]): number {
    return listOptions(this.tokens, names).length;
  }

  hasOption(...names: string[]): boolean {
    return this.countOptions(...names) > 0;
  }

  getOptionValues(...names: string[]): ShellWord[] {
    return listOptions(this.tokens, names).flatMap(({ value }) => value ?? []);
  }

  /** Returns the number of operands before `--`, or undefined if there is none. */
  findDoubleDash(): number | undefined {
    const index = this.tokens
      .filter(({ type }) => type !== "option")
      .findIndex(({ type }) => type === "double-dash");
    return index < 0 ? undefined : index;
  }

  /** Returns undefined unless `word` has exactly one value. */
  getText(word: ShellWord): string | undefined {
    const text = this.#shellText.words.resolveText(word, this.directory);
    return word.isStatic || !/^-|\s/.test(text ?? "") ? text : undefined;
  }

  /** Returns the index of the stash that `word` names, by default the latest. Undefined if it is not known. */
  getStashIndex(word: ShellWord | undefined): number | undefined {
    const digits = word ? /^(?:stash@\{)?(\d+)\}?$/.exec(this.getText(word) ?? "")?.[1] : "0";
    return digits === undefined ? undefined : Number(digits);
  }

  /** Lists the branches that may be checked out by then. Undefined is a detached or unknown `HEAD`. */
  listBranches(): (string | undefined)[] {
    return this.changes.listBranches(this.repository.readSymbolicRef("HEAD")?.replace("refs/heads/", ""));
  }

  /** Returns a predicate for the paths that may be in the index by then. */
  compileTrackedPaths(): PathSelector {
    const additions = this.changes.indexChanges.filter(({ kind }) => kind === "add");
    return (path) =>
      this.repository.isTracked(path) !== false ||
      this.changes.checkedOutPaths.has(path) ||
      additions.some(({ isSelected }) => isSelected(path));
  }

  /** Returns the values of the setting `name`, with those that `-c` gives. */
  getSettings(name: string): string[] {
    const overrides = listOptions(this.#globalTokens, ["-c"]).flatMap(({ value }) => {
      const [, key = "", text = "true"] = /^([^=]*)(?:=(.*))?$/s.exec(value?.text ?? "")!;
      return key.toLowerCase() === name.toLowerCase() ? text : [];
    });
    return [...(this.repository.config.get(name) ?? []), ...overrides];
  }

  isEnabled(name: string): boolean {
    return !/^(?:false|no|off|0|)$/i.test(this.getSettings(name).at(-1) ?? "");
  }

  /** Lists what may give the settings other values than `getSettings` returns. */
  listSettingUncertainties(): Uncertainty[] {
    const { shared, switches } = this.changes;
    const { overlay } = this.context;
    const { config, commonDirectory, unreadSetting } = this.repository;
    const followsBranch =
      switches.length > 0 && [...config.keys()].find((name) => name.startsWith("includeif.onbranch:"));
    const isWritten =
      !overlay.isUntouched(`${commonDirectory}/config`) ||
      !overlay.isUntouched(`${commonDirectory}/info`) ||
      overlay.hasChangedName(".gitconfig");
    const command = shared.changedBy.config ?? (isWritten ? "a write to git's settings" : undefined);
    if (command) return [{ kind: "command", name: command, risksWork: true }];
    const setting = unreadSetting ?? followsBranch;
    return setting ? [{ kind: "setting", name: setting, risksWork: false }] : [];
  }

  /** Returns a predicate on paths relative to the root, or undefined if a pathspec cannot be evaluated. */
  compilePathspecs(words: ShellWord[]): PathSelector | undefined {
    if (this.invocation.argumentSource || this.hasOption("--pathspec-from-file")) return undefined;
    const included: PathSelector[] = [];
    const excluded: PathSelector[] = [];
    for (const word of words) {
      const { patterns, certainty } = this.#shellText.words.resolveWord(word, this.directory);
      // A word that may be empty, or an option, changes what the others select.
      if (
        certainty === "unknown" ||
        patterns.length === 0 ||
        (!word.isStatic && patterns.some((text) => text.startsWith("-")))
      )
        return undefined;
      for (const pattern of patterns) {
        const [magic = "", longForm = "", shortForm = ""] = PATHSPEC_MAGIC.exec(unescapeGlob(pattern)) ?? [];
        const isExclusion = longForm.includes("exclude") || /[!^]/.test(shortForm);
        if (!/^(?:(?:top|exclude),?)*$/.test(longForm) || (isExclusion && certainty !== "exact"))
          return undefined;
        const isFromRoot = longForm.includes("top") || shortForm.includes("/");
        const text = unescapeGlob(pattern).slice(magic.length);
        const isShellGlob = !magic && hasWildcard(pattern);
        const matches = isShellGlob
          ? this.#shellText.resolvePaths(word, { paths: [this.directory], certainty: "exact" })
          : undefined;
        if (matches && !matches.isComplete) return undefined;
        // The shell passes a glob on to git only if it matches nothing.
        const paths = matches?.paths ?? [
          toAbsolutePath(isFromRoot ? this.repository.rootPath : this.directory, text),
        ];
        (isExclusion ? excluded : included).push(this.#compilePaths(paths, matches?.globs ?? paths));
      }
    }
    if (included.length === 0) included.push(this.#compilePaths([this.directory], []));
    return (path) => included.some((isMatch) => isMatch(path)) && !excluded.some((isMatch) => isMatch(path));
  }

  /** Whether each of `words` has one value, so that `compilePathspecs` selects no more than git does. */
  areExact(words: ShellWord[]): boolean {
    return words.every(
      (word) => this.#shellText.words.resolveWord(word, this.directory).certainty === "exact",
    );
  }

  /** Each of `paths` selects everything below it. One that is in `globs` is also a pattern, whose `*` matches slashes. */
  #compilePaths(paths: string[], globs: string[]): PathSelector {
    const { rootPath } = this.repository;
    const toRelativePath = (path: string): string[] => {
      const collapsed = this.context.resolveKnownPrefix(collapseDotSegments(path));
      return isWithin(collapsed, rootPath) ? [collapsed.slice(rootPath.length + 1)] : [];
    };
    const patterns = paths.filter((path) => globs.includes(path));
    return compilePathMatcher(paths.flatMap(toRelativePath), patterns.flatMap(toRelativePath));
  }
}

/** Returns the command for each directory that `invocation` may run in. `none` is outside any repository. */
export function openGitCommands(
  context: WalkContext,
  shellText: ShellText,
  invocation: Invocation,
  shellDirectories: ResolvedPaths,
): (GitCommand | "none" | undefined)[] {
  const { globalTokens } = splitGitArguments(invocation);
  const variableNames = [
    ...shellText.graph.assignments.map(({ name }) => name),
    ...shellText.inheritedVariables.keys(),
  ];
  const isPlain = (token: Token<ShellWord>): boolean =>
    token.type === "option" &&
    PLAIN_GLOBAL_OPTIONS.includes(token.name) &&
    (token.name !== "-c" || PLAIN_SETTING.test(token.value?.text ?? ""));
  if (
    invocation.location ||
    !globalTokens.every(isPlain) ||
    variableNames.some((name) => REDIRECTING_VARIABLE.test(name))
  )
    return [undefined];
  let directories = shellDirectories;
  for (const { value } of listOptions(globalTokens, ["-C"]))
    if (value?.text) directories = shellText.resolvePaths(value, directories);
  const commands = directories.paths.map((directory) => {
    const [trace, otherTrace] = context.overlay.tracePath(directory, true);
    const [entry, otherEntry] = trace && !otherTrace ? context.overlay.listEntries(trace.realPath) : [];
    const isOnDisk =
      entry?.type === "disk" && entry.kind === "directory" && entry.path === trace!.realPath && !otherEntry;
    if (!isOnDisk) return undefined;
    const repository = context.findRepository(entry.path);
    if (typeof repository === "string")
      return repository === "none" && context.opaqueCommands.length === 0 ? repository : undefined;
    if (["index", "HEAD"].some((name) => mayBeReplaced(context, `${repository.gitDirectory}/${name}`)))
      return undefined;
    return new GitCommand(context, shellText, invocation, repository, entry.path);
  });
  return directories.certainty === "unknown" || commands.length === 0 ? [...commands, undefined] : commands;
}

function mayBeReplaced({ overlay }: WalkContext, path: string): boolean {
  return (
    !overlay.isUntouched(path) &&
    overlay.listEntries(path).some((entry) => entry.type !== "disk" || entry.path !== path)
  );
}

function listOptions(tokens: Token<ShellWord>[], names: string[]): { value?: ShellWord }[] {
  return tokens.flatMap((token) => (token.type === "option" && names.includes(token.name) ? token : []));
}
