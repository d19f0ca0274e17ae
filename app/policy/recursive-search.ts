import ignore from "ignore";
import { isCredentialPath } from "../analysis/paths/credential-files.ts";
import { assessPath } from "../analysis/paths/path-rules.ts";
import type { DirectoryEntry } from "../workspace/disk.ts";
import { mayMatchGlob } from "./globs.ts";
import type { ReadCheck } from "./read-check.ts";
import { containsRemotePassword, type ResolvedCommand, resolveSafePath } from "./resolved-commands.ts";
import { getSearchFilters, type SearchFilters } from "./search-filters.ts";

interface IgnoreFile {
  directory: string;
  rules: ReturnType<typeof ignore>;
}

/** Whether a recursive search prints no protected file and follows no link out of the workspace. */
export function isSafeSearch(check: ReadCheck): boolean {
  const { invocation, command, isProtected, isExpired } = check;
  const filters = getSearchFilters(invocation, command);
  if (!filters) return true;
  const { workspace } = command;
  // Without a path, ripgrep searches piped input. `grep -r` searches the working directory regardless.
  if (
    invocation.paths.length === 0 &&
    command.precedingOperator === "|" &&
    invocation.spec.traversal === "rg"
  )
    return true;
  const pending: { path: string; ancestorIgnoreFiles: IgnoreFile[] | undefined }[] = [];
  for (const operand of invocation.paths.length > 0 ? invocation.paths : ["."]) {
    const path = resolveSafePath(command, operand, "read");
    if (path === undefined || isExpired()) return false;
    if (workspace.disk.isDirectory(path))
      pending.push({ path, ancestorIgnoreFiles: findAncestorIgnoreFiles(path, command, filters) });
  }
  for (const { path, ancestorIgnoreFiles } of pending) {
    if (isExpired()) return false;
    const entries = listEntries(path, command);
    const inherited = entries.some(({ name }) => name === ".git")
      ? ancestorIgnoreFiles && []
      : ancestorIgnoreFiles;
    const ignoreFiles = addIgnoreFile(inherited, path, entries, command);
    for (const entry of entries) {
      if (isExpired()) return false;
      const child = `${path}/${entry.name}`;
      const isUndecodable = entry.name.includes("\ufffd");
      // Ignore rules are slow to match, so they are applied only to the files that matter.
      if (entry.kind === "file" && !isUndecodable && (filters.printsOnlyNames || !isProtected(child)))
        continue;
      const classification = classifySearchEntry(entry, child, filters, ignoreFiles);
      if (classification === "skipped") continue;
      if (isUndecodable || entry.kind === "file") return false;
      if (entry.kind === "directory")
        pending.push({
          path: child,
          ancestorIgnoreFiles: classification === "read" ? ignoreFiles : undefined,
        });
      else if (!resolvesToSafeFile(child, check)) return false;
    }
  }
  // A listing is empty after the timeout.
  return !isExpired();
}

/** The search cannot read a directory that this cannot. */
function listEntries(path: string, { workspace }: ResolvedCommand): DirectoryEntry[] {
  return workspace.disk.listDirectory(path, Infinity)?.entries ?? [];
}

/** Below a `reincluded` directory, ripgrep and the `ignore` library disagree, so ignore files are not applied. */
function classifySearchEntry(
  entry: DirectoryEntry,
  path: string,
  filters: SearchFilters,
  ignoreFiles: IgnoreFile[] | undefined,
): "skipped" | "read" | "reincluded" {
  const { name, kind } = entry;
  if (kind === "link") return filters.followsLinks ? "read" : "skipped";
  if (filters.isExcluded(path, entry)) return "skipped";
  // A glob overrides ripgrep's other filters.
  if (filters.includeGlobs.some((glob) => mayMatchGlob(glob, name))) return "reincluded";
  if (kind === "file" && filters.includeGlobs.length > 0) return "skipped";
  if (kind === "file" && filters.typeGlobs?.every((glob) => !mayMatchGlob(glob, name))) return "skipped";
  if (!ignoreFiles) return "read";
  for (const { directory, rules } of ignoreFiles) {
    const { ignored, unignored } = rules.test(
      path.slice(directory.length + 1) + (kind === "directory" ? "/" : ""),
    );
    if (unignored) return "reincluded";
    if (ignored && filters.skipsIgnored) return "skipped";
  }
  return filters.skipsHidden && name.startsWith(".") ? "skipped" : "read";
}

/**
 * Returns the ignore files of the ancestors of `path`, nearest first, or undefined if no entry can be assumed
 * skipped.
 */
function findAncestorIgnoreFiles(
  path: string,
  command: ResolvedCommand,
  filters: SearchFilters,
): IgnoreFile[] | undefined {
  if (!filters.skipsIgnored && !filters.skipsHidden) return undefined;
  let ignoreFiles: IgnoreFile[] | undefined = [];
  let directory = command.workspace.root;
  for (const name of path.slice(directory.length).split("/").slice(1)) {
    const entries = listEntries(directory, command);
    ignoreFiles = addIgnoreFile(ignoreFiles, directory, entries, command);
    directory += `/${name}`;
    // Ripgrep searches an ignored directory that is passed as an operand, although git's rules exclude its
    // contents.
    if (ignoreFiles?.some((file) => file.rules.ignores(`${directory.slice(file.directory.length + 1)}/`)))
      return undefined;
  }
  return ignoreFiles;
}

function addIgnoreFile(
  ancestorIgnoreFiles: IgnoreFile[] | undefined,
  directory: string,
  entries: DirectoryEntry[],
  command: ResolvedCommand,
): IgnoreFile[] | undefined {
  // `.ignore` and `.rgignore` can reinclude anything that `.gitignore` excludes.
  if (!ancestorIgnoreFiles || entries.some(({ name }) => name === ".ignore" || name === ".rgignore"))
    return undefined;
  if (!entries.some(({ name }) => name === ".gitignore")) return ancestorIgnoreFiles;
  const text = command.workspace.disk.readText(`${directory}/.gitignore`);
  // Only some versions of ripgrep skip a byte order mark.
  if (text === undefined || /^\ufeff|\{|(?:\*[^\n]*){8}/.test(text)) return undefined;
  return [
    { directory, rules: ignore({ ignorecase: false, allowRelativePaths: true }).add(text) },
    ...ancestorIgnoreFiles,
  ];
}

function resolvesToSafeFile(path: string, { command, isProtected }: ReadCheck): boolean {
  const realPath = resolveSafePath(command, path, "read");
  return realPath !== undefined && !isProtected(realPath) && !command.workspace.disk.isDirectory(realPath);
}

export function isSensitivePath(path: string, { workspace }: ResolvedCommand): boolean {
  // `assessPath` is slow, and all other protected paths are in a dot directory or Plainsight's data directory.
  return (
    isCredentialPath(path) ||
    containsRemotePassword(path, workspace) ||
    (/\/\.(?!git\/)|plainsight\//i.test(path) && assessPath(path, "read").length > 0)
  );
}
