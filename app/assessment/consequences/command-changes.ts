// Logs what a command may change beyond the targets that its spec declares, and records what to save of that.
import { listEffects } from "../../analysis/effects/effects.ts";
import { findUpstreamSearch } from "../../analysis/effects/search.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation, ShellWord, Target } from "../../analysis/graph/model.ts";
import { sliceWord } from "../../analysis/graph/shell-words.ts";
import {
  getInnermostCommand,
  getOptionValues,
  hasOption,
  parseCommandLine,
} from "../../programs/command-line.ts";
import { hasBehavior, matchesCondition } from "../../programs/conditions.ts";
import { findFormatter, isChecker } from "../../programs/formatters.ts";
import { findProgramSpec } from "../../programs/registry.ts";
import { memoizeByObject } from "../../text/memoize.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import {
  type CommandSite,
  describeSearch,
  isUnboundedList,
  listExistingPaths,
  listSearchRoots,
  logChanges,
  logComputedTarget,
  logSearch,
  logUnboundedTarget,
  recordEdits,
  resolveWordPaths,
} from "./computed-targets.ts";
import { recordNamedTargets } from "./copy-targets.ts";
import { logGitOutputs } from "./git-changes.ts";
import { logFormattedFiles, logTreeChanges } from "./tree-changes.ts";

const MAX_WORD_LENGTH = 4096;
const OPTION_PREFIX = /^-{0,2}[\w-]+=|^-[A-Za-z](?=[/~.])/;
/** A string literal of inline code that may be a path. */
const PATH_LITERAL = /["'`]([^\s"'`]{1,400})["'`]/g;
/** Any other word that names no file is a verb, a name or text. */
const PATH_LIKE_WORD = /^(?=.*[/.])[^\s'";]+$/;
const READ_ONLY_MOUNT = /:\/.*:ro$/;
const GENERATES_MIGRATION =
  /\b(?:(?:make|squash|generate|gen|g)[ :.]?migrations?|migrat(?:e|ions?)[ :](?:dev|make|new|add|create|generate|remove)|alembic revision|drizzle-kit generate)\b/;
const MIGRATION_DIRECTORIES = ["migration*", "Migrations", "migrate", "versions", "drizzle"];

const groupByParent = memoizeByObject(({ invocations }: DataFlowGraph) =>
  Map.groupBy(invocations, ({ parent }) => parent),
);

/** `isOpaque`: `invocation` may change other files than its `targets`. */
export function logCommandChanges(
  site: CommandSite,
  invocation: Invocation,
  targets: Target[],
  isOpaque: boolean,
): void {
  const { context } = site;
  const log = context.workspace.changeLog;
  const { name, args, argumentSource } = invocation;
  logNamedPaths(site, invocation);

  const formatter = findFormatter(name);
  const rewrite = formatter?.rewrites.find((condition) => matchesCondition(condition, invocation, 0));
  if (formatter && rewrite) return logFormattedFiles(site, invocation, formatter, rewrite.verbs);
  const isLastSupplied = invocation.operands.at(-1)?.text === "{}";
  const changesOperands = listEffects(invocation).some(
    ({ access, operands }) =>
      operands && (access === "delete" || (access === "write" && (operands !== "last" || isLastSupplied))),
  );
  const isMove = hasBehavior(invocation, "moves");
  if (argumentSource && (changesOperands || isMove || (isOpaque && !invocation.spec)))
    logComputedTarget(site, argumentSource);
  if (argumentSource && changesOperands && isUnboundedList(argumentSource)) logUnboundedTarget(site);
  const search =
    changesOperands &&
    !targets.some(({ searchExtent, access }) => searchExtent && access === "delete") &&
    findUpstreamSearch(argumentSource);
  if (search)
    recordNamedTargets(context, listSearchRoots(site, search), { names: describeSearch(search).names });
  if (log)
    log.hasUnresolvedTree ||=
      log.hasUnresolvedTarget &&
      (isMove || hasBehavior(invocation, "deletes-recursively")) &&
      (argumentSource !== undefined ||
        site.directories.certainty === "unknown" ||
        args.some(({ isStatic }) => !isStatic));
  if (name === "find" && args.some(({ text }) => text === "-delete")) logSearch(site, invocation);
  logTreeChanges(site, invocation, targets);
  if (name === "git") logGitOutputs(site, invocation);
  const editsInPlace =
    /^[gm]?awk$/.test(name) && args.some(({ text }) => /^(?:-i|--include=)?inplace$/.test(text));
  if (editsInPlace) recordEdits(context, listExistingPaths(site, invocation.operands));
  if (!isOpaque || !log) return;
  // A computed word may be the option that makes a checker rewrite its files.
  const onlyChecks =
    isChecker(name) && (!formatter || args.every((word) => word.isStatic || !mayBeOption(site, word)));
  if (!onlyChecks) logOpaqueCommand(site, invocation, targets);
}

export function logNamedPaths(site: CommandSite, { name, program, args }: Invocation): void {
  const log = site.context.workspace.changeLog;
  if (!log) return;
  const words = args.filter(({ text }) => text.length <= MAX_WORD_LENGTH).map(omitOptionPrefix);
  for (const path of site.directories.paths) log.namedPaths.add(path);
  for (const word of [program, ...words, ...listDirectoryValues(site, name)])
    for (const path of listNamedPaths(site, word)) log.namedPaths.add(path);
}

/** Logs each path that `invocation` names, apart from its `targets` and the arguments of what it starts. */
function logOpaqueCommand(site: CommandSite, invocation: Invocation, targets: Target[]): void {
  const { context, shellText, directories } = site;
  const children = groupByParent(shellText.graph).get(invocation) ?? [];
  const launched = children.length === 0 && findLaunchedTool(invocation);
  if (launched) return logCommandChanges(site, launched, [], !getInnermostCommand(launched).readOnly);
  const knownWords = new Set([
    ...targets.map(({ value }) => value),
    ...getOptionValues(invocation, getInnermostCommand(invocation).sqlFileOptions),
    ...(runsScriptFile(invocation) ? invocation.operands.slice(0, 1) : []),
    ...children.flatMap(({ program, args }) => [program, ...args]),
  ]);
  // The assignments of `NAME=value program` directly precede it.
  const { start } = invocation.program;
  const variables = shellText.graph.assignments.filter(
    ({ end }) =>
      end <= start && start - end < MAX_WORD_LENGTH && !/[;&|\n]/.test(shellText.text.slice(end, start)),
  );
  const paths = [...invocation.args, ...variables.map(({ value }) => value)]
    .filter(
      (word) =>
        !knownWords.has(word) && word.text.length <= MAX_WORD_LENGTH && !READ_ONLY_MOUNT.test(word.text),
    )
    .map((word) => omitMountTarget(omitOptionPrefix(word)))
    .flatMap((word) =>
      listNamedPaths(site, word).filter(
        (path) => PATH_LIKE_WORD.test(word.text) || context.overlay.mayExist(path),
      ),
    );
  // A `cd` names its directory too.
  const enteredPaths = children.length === 0 && invocation.directoryChange ? directories.paths : [];
  logChanges(context, [...paths, ...enteredPaths], { certainty: "possible" });
  logCodeLiterals(site, invocation);
  if (children.length === 0) logImpliedPaths(site, invocation);
}

/** Logs the paths that `invocation` may write without naming them: a copy in a directory, and a new migration. */
function logImpliedPaths(site: CommandSite, { name, args }: Invocation): void {
  const { context, directories } = site;
  const operands = args.filter(({ text }) => !text.startsWith("-") && text.length <= MAX_WORD_LENGTH);
  const texts = operands.map(({ text }) => text);
  if (GENERATES_MIGRATION.test([name, ...texts].join(" ")))
    logChanges(context, directories.paths, {
      contents: "possible",
      names: MIGRATION_DIRECTORIES,
      skipsDependencies: true,
    });
  const verbIndex = texts.findIndex((text) => /^(?:cp|copy|mv|move)$/.test(text));
  const [source, destination] = verbIndex < 0 ? [] : operands.slice(verbIndex + 1);
  if (!source || !destination) return;
  const baseName = source.text.split(/[/:]/).at(-1);
  const paths = listNamedPaths(site, destination).map((path) => `${path}/${baseName}`);
  logChanges(context, paths, { certainty: "possible" });
}

function mayBeOption({ shellText }: CommandSite, word: ShellWord): boolean {
  const { patterns, certainty } = shellText.words.resolveWord(word);
  return (
    /^\$\{?\w+\}?$/.test(word.text) &&
    (certainty === "unknown" || patterns.some((text) => text.startsWith("-")))
  );
}

/** In `./db:/data`, only `./db` is a local path. */
function omitMountTarget(word: ShellWord): ShellWord {
  const index = word.text.search(/(?<=..):\/(?!\/)/);
  return index < 0 ? word : sliceWord(word, 0, index);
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

function runsScriptFile(invocation: Invocation): boolean {
  const { interpreter } = getInnermostCommand(invocation);
  const { codeOptions = [], moduleOptions = [], fileOptions = [] } = interpreter ?? {};
  return (
    interpreter !== undefined && !hasOption(invocation, [...codeOptions, ...moduleOptions, ...fileOptions])
  );
}

/** Lists the values of the variables that select a directory for `program`. */
function listDirectoryValues({ shellText }: CommandSite, program: string): ShellWord[] {
  return (program === "git" ? ["GIT_DIR", "GIT_WORK_TREE"] : program === "cd" ? ["CDPATH"] : []).flatMap(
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
