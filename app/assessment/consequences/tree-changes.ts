// Logs the changes of programs that work on whole directories.
import type { Invocation, ShellWord, Target } from "../../analysis/graph/model.ts";
import { getOptionValues, hasOption } from "../../programs/command-line.ts";
import { hasBehavior, hasRisk } from "../../programs/conditions.ts";
import type { Formatter } from "../../programs/formatters.ts";
import { hasWildcard } from "../../text/globs.ts";
import { getBaseName, toAbsolutePath } from "../../text/paths.ts";
import {
  type CommandSite,
  logChanges,
  logComputedTarget,
  recordEdits,
  resolveWordPaths,
} from "./computed-targets.ts";
import { recordNamedTargets } from "./copy-targets.ts";
import { logTrackedFiles } from "./git-changes.ts";
import { logPatchedFiles } from "./patch-targets.ts";

const SED_OUTPUT_FILE = /[wW] +(\S+)$/gm;
const DECOMPRESSOR = /^(?:gunzip|bunzip2|unxz)$/;

export function logFormattedFiles(
  site: CommandSite,
  invocation: Invocation,
  formatter: Formatter,
  verbs: readonly string[] = [],
): void {
  const { context, shellText, directories } = site;
  const { args, argumentSource, operands, subcommands } = invocation;
  const { fileNames: names, valueOptions = [], findsProjectRoot } = formatter;
  const treeChange = { contents: "possible", names, skipsDependencies: true } as const;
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
      logChanges(context, [root], {
        ...treeChange,
        certainty: "certain",
        names: isNameGlob ? [name] : names,
      });
      recordNamedTargets(context, [path]);
    }
  }
  if (hasPath) return;
  const roots = directories.paths.map((path) => {
    const repository = findsProjectRoot && context.findRepository(path);
    return typeof repository === "object" ? repository.rootPath : path;
  });
  logChanges(context, roots, { ...treeChange, certainty: "possible" });
}

/** Logs the changes of programs that unpack, patch, mirror or consume whole directories. */
export function logTreeChanges(site: CommandSite, invocation: Invocation, targets: Target[]): void {
  const { context, directories } = site;
  const { name, operands } = invocation;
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
  if (hasRisk(invocation, ["deletes-sources"]) || hasBehavior(invocation, "alters-sources")) {
    logChanges(context, resolveTargets("read"), { certainty: "certain", contents: "certain" });
    recordNamedTargets(context, resolveTargets("read"), {});
  }
  if (DECOMPRESSOR.test(name) && !hasOption(invocation, ["-c", "--stdout"]))
    recordEdits(
      context,
      resolveWords(operands).flatMap((path) => [path, path.replace(/\.\w+$/, "")]),
    );
  // A write to a hard link changes its source, and no path shows that.
  if (name === "ln" && !hasBehavior(invocation, "creates-symbolic-link"))
    logChanges(context, resolveTargets("read"), { certainty: "possible" });
  // `rsync a/ b` copies the contents of `a`.
  for (const { access, value } of name === "rsync" ? targets : [])
    if (access === "read" && value.text.endsWith("/"))
      for (const source of resolveWords([value]))
        logChanges(context, resolveTargets("write"), { contents: "certain", source });
  // Any other source keeps its name inside the destination.
  for (const { text } of /^(?:rsync|scp)$/.test(name) ? operands.slice(0, -1) : []) {
    const suffix = /[/:.]$|[*?[{$`][^/]*$/.test(text) ? "" : `/${/[^/:]*$/.exec(text)![0]}`;
    recordNamedTargets(
      context,
      resolveTargets("write").map((path) => path + suffix),
      {},
    );
  }
  const isDownload = /^(?:rsync|scp)$/.test(name) && targets.every(({ access }) => access !== "read");
  if (isDownload || hasBehavior(invocation, "mirrors"))
    logChanges(context, resolveTargets("write"), { contents: "possible" });
  if (
    /^(?:gh|glab|gt|hub)$/.test(name) &&
    invocation.args.slice(0, 2).some(({ text }) => /^(?:checkout|co)$/.test(text))
  )
    for (const path of directories.paths) {
      const repository = context.findRepository(path);
      if (typeof repository === "object") logTrackedFiles({ context, repository }, "possible");
    }
  for (const { text } of name === "sed" && hasBehavior(invocation, "changes-working-tree")
    ? invocation.args
    : [])
    for (const [, file] of text.matchAll(SED_OUTPUT_FILE))
      logChanges(
        context,
        directories.paths.map((path) => toAbsolutePath(path, file!)),
        { certainty: "possible" },
      );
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
