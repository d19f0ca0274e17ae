import { getBaseName, isWithin } from "../../text/paths.ts";
import type { CallContext } from "./definition.ts";
import { isRecord, type PackageManifest, readPackageManifest, toStrings } from "./package-manifest.ts";
import { listAncestors, readManifest } from "./script-files.ts";

const MAX_DIRECTORIES = 1000;

export interface WorkspaceRoot {
  directory: string;
  patterns: string[];
}

/** Returns the nearest directory, from `context.cwd` upwards, that declares workspaces. */
export function findWorkspaceRoot(context: CallContext): WorkspaceRoot | undefined {
  for (const directory of listAncestors(context.cwd)) {
    const pnpmPath = context.files.findFile(directory, ["pnpm-workspace.yaml"]);
    const path = context.files.findFile(directory, ["package.json"]);
    const patterns = [
      ...(pnpmPath ? readPnpmPatterns(pnpmPath, context) : []),
      ...((path && readPackageManifest(path, context)?.workspacePatterns) || []),
    ];
    if (patterns.length > 0) return { directory, patterns };
  }
  return undefined;
}

function readPnpmPatterns(path: string, context: CallContext): string[] {
  const text = readManifest(path, context) ?? "";
  // Loaded on demand, since it is large and only pnpm workspaces need it.
  const { parse: parseYaml, YAMLError } = require("yaml") as typeof import("yaml");
  try {
    const document: unknown = parseYaml(text, { logLevel: "error" });
    return isRecord(document) ? toStrings(document.packages) : [];
  } catch (error) {
    // The library throws a `ReferenceError` for an alias that is unresolved or expands too often.
    if (!(error instanceof YAMLError || error instanceof ReferenceError)) throw error;
    context.report("script-invalid", context.files.getDisplayPath(path));
    return [];
  }
}

export function listWorkspaces(
  { directory, patterns }: WorkspaceRoot,
  context: CallContext,
): PackageManifest[] {
  const expandPatterns = (isNegated: boolean): string[] =>
    patterns
      .filter((pattern) => pattern.startsWith("!") === isNegated)
      .flatMap((pattern) => expandPathPattern(directory, pattern.slice(Number(isNegated)), context));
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
  { files, report }: CallContext,
): string[] {
  let remainingCount = MAX_DIRECTORIES;
  const listChildren = (parent: string, segment: string): string[] => {
    const entries = remainingCount-- > 0 ? files.listDirectory(parent) : undefined;
    if (!entries) report("script-limit", pattern);
    return (entries ?? [])
      .filter(
        ({ name, kind }) =>
          name !== "node_modules" &&
          !name.startsWith(".") &&
          (segment === "**" ? kind === "directory" : matchesWildcard(segment, name)),
      )
      .map(({ name }) => `${parent}/${name}`);
  };
  let paths = [pattern.startsWith("/") ? "" : directory];
  for (const segment of pattern.split("/")) {
    if (segment === "" || segment === ".") continue;
    if (segment === "**") for (const parent of paths) paths.push(...listChildren(parent, segment));
    else
      paths = paths.flatMap((parent) =>
        segment.includes("*") ? listChildren(parent, segment) : `${parent}/${segment}`,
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
export function selectWorkspaces(
  workspaces: PackageManifest[],
  selectors: string[],
  context: CallContext,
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
  const inclusions = selectors.filter((selector) => !selector.startsWith("!"));
  const excluded = selectors.flatMap((selector) =>
    selector.startsWith("!") && !selector.includes("[") ? matchSelector(selector.slice(1)) : [],
  );
  const included = inclusions.length > 0 ? new Set(inclusions.flatMap(matchSelector)) : workspaces;
  return [...included].filter((workspace) => !excluded.includes(workspace));
}
