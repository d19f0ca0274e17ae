import type { FlowNode, Invocation, ShellWord } from "../../analysis/graph/model.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { type CommandSite, logChanges, recordEdits, resolveWordPaths } from "./computed-targets.ts";

const FILE_HEADER =
  /^(?:(?:---|\+\+\+) |(?:rename|copy) to |rename from |diff --git (?:\S+ (?=\S+$))?)([^\t\r\n]+)/gm;

/** Logs the files below `roots` that the patches in `files`, or else in the input of `invocation`, change. */
export function logPatchedFiles(
  site: CommandSite,
  invocation: Invocation,
  files: ShellWord[],
  roots: string[],
): void {
  const { context } = site;
  const texts = files.length > 0 ? files.map((word) => readPatch(site, word)) : [readInput(site, invocation)];
  const names = texts.flatMap((text) => [...(text ?? "").matchAll(FILE_HEADER)].map(([, name]) => name!));
  const stripCount = /(?:^| )(?:-[a-zA-Z]*p ?|--strip[= ])(\d+)/.exec(
    invocation.args.map(({ text }) => text).join(" "),
  )?.[1];
  const isGit = invocation.name === "git";
  // Git quotes unusual names, and `--directory` moves every file.
  const isUnread =
    texts.includes(undefined) ||
    names.length === 0 ||
    names.some((name) => name.startsWith('"')) ||
    invocation.args.some(({ text }) => isGit && text.startsWith("--directory"));
  if (isUnread)
    logChanges(context, roots, { certainty: "possible", contents: "possible", skipsDependencies: true });
  const paths = names
    .filter((name) => name !== "/dev/null")
    .flatMap((name) =>
      [
        name,
        name
          .split("/")
          .slice(Number(stripCount ?? (isGit ? 1 : -1)))
          .join("/"),
      ].slice(/^[ab]\//.test(name) ? 1 : 0),
    )
    .flatMap((name) => roots.map((root) => context.disk.resolvePath(`${root}/${name}`) ?? `${root}/${name}`));
  recordEdits(context, paths);
}

function readPatch(site: CommandSite, word: ShellWord): string | undefined {
  const { overlay, disk } = site.context;
  const texts = resolveWordPaths(site, word).map((path) => {
    const [entry, otherEntry] = overlay.listEntries(path);
    if (!entry || otherEntry || entry.edits) return undefined;
    return entry.type === "file" ? entry.text : entry.type === "disk" ? disk.readText(entry.path) : undefined;
  });
  return texts.length === 0 || texts.includes(undefined) ? undefined : texts.join("\n");
}

function readInput(site: CommandSite, invocation: Invocation): string | undefined {
  const input: FlowNode | undefined = invocation.stdin;
  if (!input) return undefined;
  const [source, otherSource] = input.kind === "stream" && !input.path ? input.from : [input];
  if (source?.kind === "stream" && source.path && !otherSource) return readPatch(site, source.path);
  const { texts, complete } = resolveStaticText(input, site.shellText.graph, invocation);
  return complete ? texts.map(({ text }) => text).join("\n") : undefined;
}
