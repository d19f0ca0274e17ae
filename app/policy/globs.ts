import { compileGlob } from "../text/globs.ts";
import { joinPath, type ResolvedCommand } from "./resolved-commands.ts";

const MAX_MATCHES = 1000;

/** Whether `name` matches `glob`, in which only `*` and `?` are special. */
export function matchesGlob(glob: string, name: string): boolean {
  if (!/[*?]/.test(glob)) return glob === name;
  if (/^\*[^*?]*$/.test(glob)) return name.endsWith(glob.slice(1));
  return compileGlob(glob.replaceAll(/[\\[]/g, "\\$&"))(name);
}

/** Whether `name` matches `glob` under any locale or case sensitivity. */
export function mayMatchGlob(glob: string, name: string): boolean {
  const relaxedGlob = /^[ -~]*$/.test(name) ? glob : glob.replaceAll("?", "*");
  return matchesGlob(relaxedGlob.toLowerCase(), name.toLowerCase());
}

/**
 * Returns every path that `glob` could expand to under any shell options, including dot files. Returns undefined
 * if it leaves the workspace or exceeds `MAX_MATCHES`.
 */
export function expandGlob(
  glob: string,
  { cwd, workspace }: ResolvedCommand,
  isExpired: () => boolean,
): string[] | undefined {
  const prefixLength = glob.lastIndexOf("/", glob.search(/[*?]/)) + 1;
  let paths = [glob.slice(0, prefixLength)];
  for (const [segment, name = "", slash] of glob.slice(prefixLength).matchAll(/([^/]+)(\/*)/g)) {
    // Older shells match `..` with `.*`.
    if (/[*?]/.test(name) && name.startsWith(".") && matchesGlob(name, "..")) return undefined;
    if (paths.some((path) => isExpired() || !workspace.contains(joinPath(cwd, path)))) return undefined;
    paths = paths.flatMap((path) =>
      /[*?]/.test(name)
        ? (isExpired() ? [] : (workspace.disk.listDirectory(joinPath(cwd, path), Infinity)?.entries ?? []))
            .filter((entry) => mayMatchGlob(name, entry.name) && !(slash && entry.kind === "file"))
            .map((entry) => path + entry.name + slash)
        : path + segment,
    );
    if (paths.length > MAX_MATCHES || isExpired()) return undefined;
  }
  // A name that is not valid UTF-8 is decoded lossily, so the path would refer to a different file.
  return paths.some((path) => path.includes("\ufffd")) ? undefined : paths;
}

/** Replaces each glob of `command` with its matches. Returns undefined if one cannot be expanded. */
export function expandArguments(
  command: ResolvedCommand,
  isExpired: () => boolean,
): { args: string[]; matches: string[] } | undefined {
  const args: string[] = [];
  const matches: string[] = [];
  for (const [index, word] of command.args.entries()) {
    const globMatches = command.globs?.includes(index) ? expandGlob(word, command, isExpired) : [];
    if (!globMatches) return undefined;
    matches.push(...globMatches);
    if (matches.length > MAX_MATCHES) return undefined;
    args.push(...(globMatches.length > 0 ? globMatches : [word]));
  }
  return { args, matches };
}
