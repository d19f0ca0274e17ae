// Logs which files a target may denote that is computed at run time, as by `find`, `xargs` or `$(…)`.
import { getEmbeddedCommands, getSearchRoots } from "../../analysis/effects/search.ts";
import type { FlowNode, Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { unescapeGlob } from "../../text/globs.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { PathChange } from "../../workspace/change-log.ts";
import type { ResolvedPaths, ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import { recordNamedTargets } from "./copy-targets.ts";

/** Where a command runs. */
export interface CommandSite {
  context: WalkContext;
  shellText: ShellText;
  directories: ResolvedPaths;
}

const MAX_UPSTREAM_NODES = 200;
const MAX_VALUES = 16;
const FILE_LISTER = /^(?:find|ls|grep|egrep|rg|ag|fd|git)$/;
/** With only these, `find` selects exactly the entries that `-name` accepts. */
const PLAIN_SEARCH_OPTION = /^-(?:name|type|delete|print0?|depth|exec|execdir)$/;
const SEARCH_ACTION = /^-(?:delete|print0?|exec|execdir|ok|okdir)$/;

export function logChanges(
  context: WalkContext,
  paths: Iterable<string>,
  change: Omit<PathChange, "path">,
): void {
  const log = context.workspace.changeLog;
  if (log) for (const path of paths) log.changes.push({ ...change, path });
}

/** Logs a certain change to the files at `paths`, and makes them targets of the copy. */
export function recordEdits(context: WalkContext, paths: string[]): void {
  logChanges(context, paths, { certainty: "certain" });
  recordNamedTargets(context, paths);
}

/** Lists the paths that `word` names, and where their links lead. */
export function resolveWordPaths(
  { context, shellText, directories }: CommandSite,
  word: ShellWord,
): string[] {
  return shellText
    .resolvePaths(word, directories)
    .paths.flatMap((path) => [path, ...context.overlay.tracePath(path, true).map(({ realPath }) => realPath)])
    .filter((path, index, paths) => path !== paths[index - 1]);
}

export function listExistingPaths(site: CommandSite, words: ShellWord[]): string[] {
  return words
    .flatMap((word) => resolveWordPaths(site, word))
    .filter((path) => site.context.overlay.mayExist(path));
}

/** Logs a change to the files whose names `flow` yields. `names` are those that the changing program takes. */
export function logComputedTarget(site: CommandSite, flow: FlowNode, names?: readonly string[]): void {
  const { context, directories } = site;
  const log = context.workspace.changeLog;
  if (!log) return;
  const calls = listUpstreamCalls(flow);
  const listers = calls.filter(({ name }) => FILE_LISTER.test(name));
  const isFiltered = listers.length > 1 || calls[0] !== listers[0];
  log.hasUnresolvedTarget ||= listers.length === 0;
  for (const text of listCandidateTexts(site, flow))
    for (const directory of directories.paths) log.namedPaths.add(toAbsolutePath(directory, text));
  for (const word of listAssignedValues(site, flow))
    for (const path of resolveWordPaths(site, word)) log.namedPaths.add(path);
  for (const lister of listers) {
    if (lister.name === "find") {
      logSearch(site, lister, isFiltered);
      continue;
    }
    const embeddedWords = getEmbeddedCommands(lister).flat();
    // The first operand of `fd` is a pattern.
    const words = lister.operands
      .slice(Number(lister.name === "fd"))
      .filter((word) => !embeddedWords.includes(word));
    const roots = listExistingPaths(site, words);
    // A later `grep` filters its input.
    if (roots.length === 0 && listUpstreamCalls(lister.stdin).length > 0) continue;
    logChanges(context, roots.length > 0 ? roots : directories.paths, {
      certainty: "possible",
      contents: "possible",
      names,
      skipsDependencies: true,
    });
  }
  // In `db/$name`, any entry of `db` may be meant.
  const prefix = flow.kind === "value" ? /^[^$`]*\/(?=[^/]*[$`])/.exec(flow.text)?.[0] : undefined;
  if (prefix && !/^[~/]/.test(prefix))
    logChanges(
      context,
      directories.paths.map((path) => `${path}/${prefix}`),
      { contents: "possible", names },
    );
}

/** Logs a possible change to any file of the project, for a target that may be anywhere. */
export function logUnboundedTarget({ context }: CommandSite): void {
  if (!context.workspace.changeLog) return;
  const repository = context.findRepository(context.realCwd);
  const root = typeof repository === "string" ? context.realCwd : repository.rootPath;
  logChanges(context, [root], { contents: "possible" });
}

/** Whether `flow` is a command's output that no search root bounds. `ls` prints names without their directory. */
export function isUnboundedList(flow: FlowNode): boolean {
  const calls = listUpstreamCalls(flow);
  const isBounded = ({ name, operands }: Invocation): boolean =>
    name === "ls" ? operands.every(({ text }) => /\.\w+$/.test(text)) : FILE_LISTER.test(name);
  return calls.length > 0 && !calls.some(isBounded);
}

/** Lists the literal texts that `flow` may yield, such as a variable's default value or the input of `read`. */
function listCandidateTexts({ shellText: { words, graph } }: CommandSite, flow: FlowNode): string[] {
  const guesses = flow.kind === "value" ? words.resolveWord(flow).guesses.map(unescapeGlob) : [];
  const inputs = listUpstreamCalls(flow).flatMap((call) =>
    call.stdin ? resolveStaticText(call.stdin, graph, call).texts : [],
  );
  return [...guesses, ...inputs.map(({ text }) => text.trim())].filter((text) => /\w/.test(text));
}

/** Lists the values of the variables from which `flow` is computed. */
function listAssignedValues({ shellText }: CommandSite, flow: FlowNode): ShellWord[] {
  const names = flow.kind === "value" ? (flow.text.match(/(?<=\$\{)\w+/g) ?? []) : [];
  return [...new Set(names)]
    .flatMap((name) => shellText.graph.variables.get(name)?.from.slice(-MAX_VALUES) ?? [])
    .filter((node) => node.kind === "value");
}

/** Logs a change to the results of the `find` command `search`. With `isFiltered`, only some of them are changed. */
export function logSearch(site: CommandSite, search: Invocation, isFiltered = false): void {
  if (!site.context.workspace.changeLog) return;
  const { names, isPlain } = describeSearch(search);
  logChanges(site.context, listSearchRoots(site, search), {
    certainty: "certain",
    contents: isPlain && !isFiltered ? "certain" : "possible",
    names,
  });
}

export function listSearchRoots(site: CommandSite, search: Invocation): string[] {
  const roots = getSearchRoots(search);
  return roots.length > 0 ? roots.flatMap((word) => resolveWordPaths(site, word)) : site.directories.paths;
}

/** Each result of the `find` command `search` has one of `names`. With `isPlain`, it has no other filter. */
export function describeSearch(search: Invocation): { names: string[] | undefined; isPlain: boolean } {
  const embeddedWords = new Set(getEmbeddedCommands(search).flat());
  const texts = search.args.filter((word) => !embeddedWords.has(word)).map(({ text }) => text);
  const names = texts.filter(
    (_text, index) => texts[index - 1] === "-name" && !/^(?:!|-not)$/.test(texts[index - 2] ?? ""),
  );
  const isPlain = texts.every((text) => !/^[-!(]/.test(text) || PLAIN_SEARCH_OPTION.test(text));
  // After `-o`, or in a negated group, a result need not have one of `names`.
  const isNamed = texts.every(
    (text, index) =>
      (!/^-or?$/.test(text) || (texts[index + 1] === "-name" && texts[index - 2] === "-name")) &&
      !(text === "(" && /^(?:!|-not)$/.test(texts[index - 1] ?? "")),
  );
  // An action before a test applies to every entry, and `-printf` may print other paths.
  const actionIndex = texts.findIndex((text) => SEARCH_ACTION.test(text));
  const isUnfiltered =
    (actionIndex >= 0 && actionIndex < texts.indexOf("-name")) ||
    texts.includes(",") ||
    texts.includes("-printf");
  return {
    names:
      isNamed && !isUnfiltered && names.length > 0 && !names.some((name) => /[$`]/.test(name))
        ? names
        : undefined,
    isPlain: isPlain && names.length < 2,
  };
}

/** Lists the commands whose output may reach `flow`, the nearest first. */
function listUpstreamCalls(flow: FlowNode | undefined): Invocation[] {
  const nodes = new Set([flow]);
  for (const node of nodes) {
    if (!node || nodes.size > MAX_UPSTREAM_NODES) continue;
    const sources =
      node.kind === "value"
        ? node.fragments.map(({ expansionSource }) => expansionSource)
        : node.kind === "stream"
          ? node.from
          : [node.stdin, ...(node.name === "echo" || node.name === "printf" ? node.args : [])];
    for (const source of sources.slice(0, MAX_UPSTREAM_NODES)) nodes.add(source);
  }
  return [...nodes].filter((node) => node?.kind === "call");
}
