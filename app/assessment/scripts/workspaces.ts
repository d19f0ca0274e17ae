import { expandBraces } from "../../text/braces.ts";
import { compileGlob, hasWildcard } from "../../text/globs.ts";
import { getBaseName, isWithin } from "../../text/paths.ts";
import type { ReadContext } from "./definition.ts";
import { type PackageManifest, readPackageManifest } from "./package-manifest.ts";
import { listAncestors } from "./script-files.ts";
import type { PackageSelection } from "./task-call.ts";
import { findDocument, toStrings } from "./task-document.ts";

const MAX_ALTERNATIVES = 64;
const MAX_DIRECTORIES = 1000;

export interface WorkspaceRoot {
  directory: string;
  patterns: string[];
}

/** Returns the nearest directory, from `context.cwd` upwards, that declares workspaces. */
export function findWorkspaceRoot(context: ReadContext): WorkspaceRoot | undefined {
  for (const directory of listAncestors(context.cwd)) {
    const path = context.files.findFile(directory, ["package.json"]);
    const patterns = [
      ...["pnpm-workspace.yaml", "lerna.json"].flatMap((name) =>
        toStrings(findDocument(directory, [name], context)?.table.packages),
      ),
      ...((path && readPackageManifest(path, context)?.workspacePatterns) || []),
    ];
    if (patterns.length > 0) return { directory, patterns };
  }
  return undefined;
}

/** Returns the packages that `selection` names. Without workspaces, that is the nearest package. */
export function selectPackages(selection: PackageSelection, context: ReadContext): PackageManifest[] {
  const { selectsAllWorkspaces, selectsRoot } = selection;
  const selectors = selection.workspaces.map(({ text }) => text);
  const selectsWorkspaces = selectors.length > 0 || selectsAllWorkspaces;
  const root = selectsWorkspaces || selectsRoot ? findWorkspaceRoot(context) : undefined;
  const nearest = findPackage(root && selectsRoot ? root.directory : context.cwd, context);
  if (!root || !selectsWorkspaces) return nearest;
  const selected = selectWorkspaces(listWorkspaces(root, context), selectors, context);
  const namedRoot = findPackage(root.directory, context).filter(
    ({ name }) =>
      selectsRoot ||
      selectors.some(
        (selector) =>
          selector === name ||
          selector === "//" ||
          context.files.resolvePath(context.cwd, selector) === root.directory,
      ),
  );
  const packages = [...new Set([...namedRoot, ...selected])];
  if (packages.length === 0)
    context.report("task-missing", selectors.join(" ") || "A package", "the workspaces");
  return packages;
}

/** Returns the package that holds `directory`, if there is one. */
export function findPackage(directory: string, context: ReadContext): PackageManifest[] {
  const path = context.files.findFileUpwards(directory, ["package.json"]);
  return path ? [readPackageManifest(path, context) ?? []].flat() : [];
}

export function listWorkspaces(
  { directory, patterns }: WorkspaceRoot,
  context: ReadContext,
): PackageManifest[] {
  const expandPatterns = (isNegated: boolean): string[] =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === isNegated)
      .flatMap((pattern) => {
        const { words, isComplete } = expandBraces([pattern.slice(Number(isNegated))], MAX_ALTERNATIVES);
        if (!isComplete || pattern.includes("(")) context.report("task-not-understood", pattern);
        return words.flatMap((word) => expandPathPattern(directory, word, context));
      });
  const excluded = new Set(expandPatterns(true));
  return [...new Set(expandPatterns(false))].flatMap((candidate) => {
    const path =
      !excluded.has(candidate) &&
      context.files.isDirectory(candidate) &&
      context.files.findFile(candidate, ["package.json"]);
    return (path && readPackageManifest(path, context)) || [];
  });
}

/** Returns the paths below `directory` that may match `pattern`. A segment without a wildcard need not exist. */
export function expandPathPattern(
  directory: string,
  pattern: string,
  { files, report }: ReadContext,
): string[] {
  let remainingCount = MAX_DIRECTORIES;
  const listChildren = (parent: string, segment: string): string[] => {
    const entries = remainingCount-- > 0 ? files.listDirectory(parent) : undefined;
    if (!entries) report("script-limit", pattern);
    const matchesName = compileGlob(segment);
    return (entries ?? [])
      .filter(
        ({ name, kind }) =>
          name !== "node_modules" &&
          (segment.startsWith(".") || !name.startsWith(".")) &&
          (segment === "**" ? kind === "directory" : matchesName(name)),
      )
      .map(({ name }) => `${parent}/${name}`);
  };
  let paths = [pattern.startsWith("/") ? "" : directory];
  for (const segment of pattern.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment === "**") for (const parent of paths) paths.push(...listChildren(parent, segment));
    else
      paths = paths.flatMap((parent) =>
        hasWildcard(segment) ? listChildren(parent, segment) : `${parent}/${segment}`,
      );
  }
  return paths;
}

/** Whether `text` matches `pattern`, in which `*` is any text. It does not backtrack, since a repository chooses both. */
export function matchesWildcard(pattern: string, text: string): boolean {
  const [prefix = "", ...parts] = pattern.split("*");
  const suffix = parts.pop();
  if (suffix === undefined) return text === pattern;
  let offset = text.startsWith(prefix) ? prefix.length : -1;
  for (const part of parts) {
    const index = offset < 0 ? -1 : text.indexOf(part, offset);
    offset = index < 0 ? -1 : index + part.length;
  }
  return offset >= 0 && text.endsWith(suffix) && text.length - suffix.length >= offset;
}

/** Returns the workspaces that `selectors` match. A selector that depends on git, as `[main]` does, matches all. */
function selectWorkspaces(
  workspaces: PackageManifest[],
  selectors: string[],
  context: ReadContext,
): PackageManifest[] {
  const matchSelector = (selector: string): PackageManifest[] => {
    const pattern = selector.replace(/^\.{3}\^?|\^?\.{3}$|\[.*\]|[{}]/g, "") || "*";
    const path = context.files.resolvePath(context.cwd, pattern);
    const byName = workspaces.filter(({ name = "" }) => matchesWildcard(pattern, name));
    const matches = new Set(
      byName.length > 0
        ? byName
        : workspaces.filter(
            ({ name = "", directory }) =>
              getBaseName(name) === pattern || matchesWildcard(path, directory) || isWithin(directory, path),
          ),
    );
    for (const match of matches)
      for (const other of workspaces) {
        if (selector.endsWith("...") && match.dependencyNames.includes(other.name ?? "")) matches.add(other);
        if (selector.startsWith("...") && other.dependencyNames.includes(match.name ?? ""))
          matches.add(other);
      }
    return [...matches];
  };
  const inclusions = expandBraces(
    selectors.filter((selector) => !selector.startsWith("!")),
    MAX_ALTERNATIVES + selectors.length,
  ).words;
  const excluded = selectors.flatMap((selector) =>
    selector.startsWith("!") && !selector.includes("[") ? matchSelector(selector.slice(1)) : [],
  );
  const included = inclusions.length > 0 ? new Set(inclusions.flatMap(matchSelector)) : workspaces;
  return [...included].filter((workspace) => !excluded.includes(workspace));
}
