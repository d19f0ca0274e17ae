// Logs what a command may change beyond the targets that its spec declares.
import { listEffects } from "../../analysis/effects/effects.ts";
import type { Invocation, ShellWord, Target } from "../../analysis/graph/model.ts";
import { sliceWord } from "../../analysis/graph/shell-words.ts";
import {
  getInnermostCommand,
  getOptionValues,
  hasOption,
  parseCommandLine,
} from "../../programs/command-line.ts";
import { hasBehavior, matchesCondition } from "../../programs/conditions.ts";
import { findFormatter, type Formatter, isChecker } from "../../programs/formatters.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import { hasWildcard } from "../../text/globs.ts";
import { getBaseName, toAbsolutePath } from "../../text/paths.ts";
import {
  type CommandSite,
  logChanges,
  logComputedTarget,
  logSearch,
  resolveWordPaths,
} from "./computed-targets.ts";
import { logPatchedFiles } from "./patch-targets.ts";

const MAX_WORD_LENGTH = 4096;
const OPTION_PREFIX = /^-{0,2}[\w-]+=|^-[A-Za-z](?=[/~.])/;
/** A string literal of inline code that may be a path. */
const PATH_LITERAL = /["'`]([^\s"'`]{1,400})["'`]/g;
/** Any other word that names no file is a verb, a name or text. */
const PATH_LIKE_WORD = /^(?=.*[/.])[^\s'";]+$/;
const DECOMPRESSOR = /^(?:gunzip|bunzip2|unxz)$/;

/** `isOpaque`: `invocation` may change other files than its `targets`. */
export function logCommandChanges(
  site: CommandSite,
  invocation: Invocation,
  targets: Target[],
  isOpaque: boolean,
): void {
  const { context, directories } = site;
  const log = context.workspace.changeLog;
  if (!log) return;
  const { name, args, argumentSource } = invocation;
  const words = args.filter(({ text }) => text.length <= MAX_WORD_LENGTH).map(omitOptionPrefix);
  for (const path of directories.paths) log.namedPaths.add(path);
  for (const word of [invocation.program, ...words, ...(name === "git" ? listGitDirectoryValues(site) : [])])
    for (const path of listNamedPaths(site, word)) log.namedPaths.add(path);

  const formatter = findFormatter(name);
  const rewrite = formatter?.rewrites.find((condition) => matchesCondition(condition, invocation, 0));
  if (formatter && rewrite) return logFormattedFiles(site, invocation, formatter, rewrite.verbs);
  const changesOperands = listEffects(invocation).some(
    ({ access, operands }) =>
      operands && (access === "delete" || (access === "write" && operands !== "last")),
  );
  const isMove = hasBehavior(invocation, "moves");
  if (argumentSource && (changesOperands || isMove || (isOpaque && !invocation.spec)))
    logComputedTarget(site, argumentSource);
  if (name === "find" && args.some(({ text }) => text === "-delete")) logSearch(site, invocation);
  logTreeChanges(site, invocation, targets);
  if (!isOpaque || isChecker(name) || startsAssessedCommand(site, invocation)) return;
  const launched = findLaunchedTool(invocation);
  if (launched) return logCommandChanges(site, launched, [], !getInnermostCommand(launched).readOnly);

  const readWords = new Set([
    ...targets.map(({ value }) => value),
    ...getOptionValues(invocation, getInnermostCommand(invocation).sqlFileOptions),
    ...(isInterpreter(invocation) ? invocation.operands.slice(0, 1) : []),
  ]);
  const paths = words
    .filter((word) => !readWords.has(word))
    .flatMap((word) =>
      listNamedPaths(site, word).filter(
        (path) => PATH_LIKE_WORD.test(word.text) || context.overlay.mayExist(path),
      ),
    );
  logChanges(context, paths, { certainty: "possible" });
  logCodeLiterals(site, invocation);
}

function startsAssessedCommand({ shellText }: CommandSite, invocation: Invocation): boolean {
  return (
    !isInterpreter(invocation) && shellText.graph.invocations.some(({ parent }) => parent === invocation)
  );
}

/** Returns the formatter or reader in `yarn prettier` or `rtk grep`, which is no invocation of the graph. */
function findLaunchedTool(invocation: Invocation): Invocation | undefined {
  if (invocation.spec && !/^(?:pnpm|yarn|bun)$/.test(invocation.name)) return undefined;
  const [program, ...args] = invocation.args.slice(Number(invocation.args[0]?.text === "run"));
  const name = program?.text ?? "";
  const spec = findProgramSpec(name);
  const line = parseCommandLine(spec, args, sliceWord);
  const isReader =
    !invocation.spec &&
    getInnermostCommand(line).readOnly &&
    !listEffects({ ...invocation, ...line }).some(({ access }) => access !== "read");
  return program && (isReader || findFormatter(name) || isChecker(name))
    ? { ...invocation, ...line, program, name }
    : undefined;
}

function isInterpreter(invocation: Invocation): boolean {
  return getInnermostCommand(invocation).interpreter !== undefined;
}

function listGitDirectoryValues({ shellText }: CommandSite): ShellWord[] {
  return ["GIT_DIR", "GIT_WORK_TREE"].flatMap(
    (name) => shellText.graph.assignments.findLast((item) => item.name === name)?.value ?? [],
  );
}

function omitOptionPrefix(word: ShellWord): ShellWord {
  const length = OPTION_PREFIX.exec(word.text)?.[0].length;
  return length ? sliceWord(word, length) : word;
}

/** A word that cannot be resolved is taken as it is written, so that `$root/db` still names `db`. */
function listNamedPaths(site: CommandSite, word: ShellWord): string[] {
  const { text } = word;
  if (/^-|^\w+:\/\/|\n/.test(text)) return [];
  const paths = resolveWordPaths(site, word);
  const directory = site.directories.paths[0] ?? site.context.realCwd;
  return paths.length > 0 ? paths : [toAbsolutePath(directory, text)];
}

/** Inline code may pass a path to a function whose effects are not known. */
function logCodeLiterals({ context, shellText, directories }: CommandSite, invocation: Invocation): void {
  const { executions, targets } = shellText.graph;
  const texts = executions.flatMap(({ executor, language, texts: words }) =>
    executor === invocation && language !== "shell" ? words : [],
  );
  if (texts.length === 0) return;
  const knownTexts = new Set(targets.map(({ value }) => value.text));
  const literals = new Set(
    texts.flatMap(({ text }) => Array.from(text.matchAll(PATH_LITERAL), ([, literal]) => literal!)),
  );
  for (const literal of literals)
    for (const directory of directories.paths) {
      const path = toAbsolutePath(directory, literal);
      context.workspace.changeLog!.namedPaths.add(path);
      if (!knownTexts.has(literal) && !context.disk.isExpired() && context.disk.exists(path))
        logChanges(context, [path], { certainty: "possible" });
    }
}

function logFormattedFiles(
  site: CommandSite,
  invocation: Invocation,
  formatter: Formatter,
  verbs: readonly string[] = [],
): void {
  const { context, shellText, directories } = site;
  const { args, argumentSource, operands, subcommands } = invocation;
  const { fileNames: names, valueOptions = [], findsProjectRoot } = formatter;
  const below = { contents: "possible", names, skipsDependencies: true } as const;
  const values = new Set(args.filter((_word, index) => valueOptions.includes(args[index - 1]?.text ?? "")));
  const words = operands
    .filter((word) => !values.has(word) && !/^[-!+]|^\{\}$/.test(word.text))
    .filter(({ text }, index) => index > 0 || subcommands.length > 0 || !verbs.includes(text));
  let hasPath = argumentSource !== undefined;
  if (argumentSource) logComputedTarget(site, argumentSource, names);
  for (const word of words) {
    if (shellText.resolvePaths(word, directories).certainty === "unknown") {
      logComputedTarget(site, word, names);
      hasPath = true;
    }
    for (const path of resolveWordPaths(site, word)) {
      const isPresent = context.overlay.mayExist(path);
      // The formatter expands a quoted glob itself, and Go's `./...` is a directory.
      const root = isPresent ? path : path.replace(/\/(?:[^/]*[*?{].*|\.\.\.)$/s, "");
      const name = getBaseName(path);
      const isNameGlob = root !== path && hasWildcard(name) && !/[{(]/.test(name);
      hasPath ||= isPresent || root !== path || /[/.]/.test(word.text);
      logChanges(context, [root], { ...below, certainty: "certain", names: isNameGlob ? [name] : names });
    }
  }
  if (hasPath) return;
  const roots = directories.paths.map((path) => {
    const repository = findsProjectRoot && context.findRepository(path);
    return typeof repository === "object" ? repository.rootPath : path;
  });
  logChanges(context, roots, { ...below, certainty: "possible" });
}

/** Logs the changes of programs that unpack, patch, mirror or consume whole directories. */
function logTreeChanges(site: CommandSite, invocation: Invocation, targets: Target[]): void {
  const { context, directories } = site;
  const { name, operands, commands } = invocation;
  const resolveWords = (words: ShellWord[]): string[] =>
    words.flatMap((word) => resolveWordPaths(site, word));
  const resolveTargets = (access: Target["access"]): string[] =>
    resolveWords(targets.flatMap((target) => (target.access === access ? target.value : [])));
  if (
    name === "git" ||
    hasOption(invocation, ["--dry-run"]) ||
    (name === "rsync" && hasOption(invocation, ["-n"]))
  )
    return;
  const isRecursive =
    hasBehavior(invocation, "changes-permissions-recursively") ||
    (/^(?:setfacl|chattr)$/.test(name) && hasOption(invocation, ["-R"]));
  if (isRecursive) logChanges(context, resolveTargets("write"), { contents: "certain" });
  const deletesSources = commands.some(({ risks = [] }, depth) =>
    risks.some((risk) => risk.finding === "deletes-sources" && matchesCondition(risk, invocation, depth)),
  );
  if (deletesSources || hasBehavior(invocation, "alters-sources"))
    logChanges(context, resolveTargets("read"), { certainty: "certain", contents: "certain" });
  if (DECOMPRESSOR.test(name) && !hasOption(invocation, ["-c", "--stdout"]))
    logChanges(
      context,
      resolveWords(operands).flatMap((path) => [path, path.replace(/\.\w+$/, "")]),
      { certainty: "certain" },
    );
  // A write to a hard link changes its source, and no path shows that.
  if (name === "ln" && !hasBehavior(invocation, "creates-symbolic-link"))
    logChanges(context, resolveTargets("read"), { certainty: "possible" });
  // `rsync a/ b` copies the contents of `a`.
  for (const { access, value } of name === "rsync" ? targets : [])
    if (access === "read" && value.text.endsWith("/"))
      for (const source of resolveWords([value]))
        logChanges(context, resolveTargets("write"), { contents: "certain", source });
  const isDownload = /^(?:rsync|scp)$/.test(name) && targets.every(({ access }) => access !== "read");
  if (isDownload || hasBehavior(invocation, "mirrors"))
    logChanges(context, resolveTargets("write"), { contents: "possible" });
  if (name === "patch") {
    const roots = resolveWords(getOptionValues(invocation, ["-d"]));
    if (operands.length === 0)
      logPatchedFiles(
        site,
        invocation,
        getOptionValues(invocation, ["-i"]),
        roots.length > 0 ? roots : directories.paths,
      );
  } else if (hasBehavior(invocation, "changes-working-tree")) {
    const roots = resolveTargets("write");
    logChanges(context, roots.length > 0 ? roots : directories.paths, {
      certainty: "possible",
      contents: "possible",
      skipsDependencies: true,
    });
  }
}
