// Decides which files an edit rule covers.
import { assessPath } from "../analysis/paths/path-rules.ts";
import { getBaseName, getParentPath, isWithin, toRelativePath } from "../text/paths.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { DIRECTORY_PLACEHOLDER } from "./edit-commands.ts";
import { findProtectedKind, type ProtectedKind } from "./file-kinds.ts";

const MAX_HOOK_COUNT = 200;
/** A directory that holds one of these is the root of a package, from which tools load their configuration. */
const PACKAGE_MARKERS = (
  "package.json deno.json Cargo.toml pyproject.toml setup.py requirements.txt go.mod Gemfile composer.json pom.xml " +
  "build.gradle build.gradle.kts mix.exs pubspec.yaml Package.swift Podfile meson.build"
).split(" ");
const ENVIRONMENT_MARKERS = ["pyvenv.cfg", "conda-meta"];

const KIND_CLAUSES: Record<ProtectedKind, string> = {
  hidden: "is hidden, or in a hidden directory, where tools keep their settings",
  dependency: "belongs to a dependency",
  manifest: "defines tasks or dependencies",
  configuration: "may be loaded by a tool as configuration",
  instructions: "holds instructions for an agent",
  ci: "configures CI",
  unknown: "is not a known kind of source file or document",
};

/** `problem` is one clause of raw text. */
export type EditablePath = { realPath: string; problem?: undefined } | { problem: string };

/** Whether no edit rule may cover `path`, judged without the disk. `path` is absolute, and lies in `root`. */
export function isProtectedPath(path: string, root: string): boolean {
  return findNameProblem(path, root, () => false) !== undefined;
}

/** Returns the real path of `path` if an edit rule for the project at `workspace.root` covers it. */
export function resolveEditablePath(path: string, workspace: Workspace): EditablePath {
  const { root, disk } = workspace;
  const realPath = workspace.resolve(path);
  if (realPath === undefined || realPath === root || !isWithin(realPath, root) || path.includes("/~/"))
    return { problem: "a file is outside the project" };
  const hasManifest = (directory: string): boolean =>
    PACKAGE_MARKERS.some((name) => disk.exists(`${directory}/${name}`));
  const describeProblem = (name: string, clause: string): EditablePath => {
    const subject = getBaseName(name) === DIRECTORY_PLACEHOLDER ? getParentPath(name) : name;
    return { problem: `${toRelativePath(subject, root)} ${clause}` };
  };
  for (const name of new Set([realPath, path])) {
    const clause = isWithin(name, root) ? findNameProblem(name, root, hasManifest) : undefined;
    if (clause) return describeProblem(name, clause);
  }
  const clause = findDirectoryProblem(realPath, workspace) ?? findHookProblem(realPath, workspace);
  return clause ? describeProblem(realPath, clause) : { realPath };
}

/** Lists the real paths of git's hooks, or returns undefined if they cannot be established. */
export function listGitHooks({
  disk,
  root,
  home,
}: Workspace): { directory?: string; paths: string[] } | undefined {
  const repository = disk.findRepository(root, home);
  if (repository === "none") return { paths: [] };
  const directory = repository === "unreadable" ? undefined : repository.getHooksDirectory();
  if (directory === undefined) return undefined;
  if (!disk.isDirectory(directory)) return { directory, paths: [] };
  const listing = disk.listDirectory(directory, MAX_HOOK_COUNT);
  if (!listing?.isComplete) return undefined;
  // The name of a hook has no extension, unlike that of a sample.
  const hooks = listing.entries.filter(({ name, kind }) => kind !== "directory" && !name.includes("."));
  return { directory, paths: hooks.flatMap(({ name }) => disk.resolvePath(`${directory}/${name}`) ?? []) };
}

function findNameProblem(
  path: string,
  root: string,
  hasManifest: (directory: string) => boolean,
): string | undefined {
  const segments = toRelativePath(path, root)
    .split("/")
    .filter((name) => name !== "" && name !== ".");
  // Only the real path tells where `..` leads.
  const kind = segments.includes("..")
    ? undefined
    : findProtectedKind(
        segments.join("/"),
        (count) => count === 0 || hasManifest([root, ...segments.slice(0, count)].join("/")),
      );
  if (kind) return KIND_CLAUSES[kind];
  return assessPath(path, "write").length > 0 ? "holds credentials or settings" : undefined;
}

function findDirectoryProblem(realPath: string, { root, disk }: Workspace): string | undefined {
  for (let end = realPath.lastIndexOf("/"); end > root.length; end = realPath.lastIndexOf("/", end - 1)) {
    const directory = realPath.slice(0, end);
    if (disk.exists(`${directory}/.git`)) return "is in another repository";
    if (ENVIRONMENT_MARKERS.some((name) => disk.exists(`${directory}/${name}`)))
      return KIND_CLAUSES.dependency;
  }
  return undefined;
}

function findHookProblem(realPath: string, workspace: Workspace): string | undefined {
  const hooks = listGitHooks(workspace);
  if (!hooks) return "may be a git hook, since git’s settings could not be read";
  const { directory = workspace.root, paths } = hooks;
  // A hook may load its siblings, unless its directory is the whole project.
  const hookPaths = isWithin(workspace.root, directory) ? paths : [directory, ...paths];
  return hookPaths.some((path) => isWithin(realPath.toLowerCase(), path.toLowerCase()))
    ? "is one of git’s hooks, or in their directory"
    : undefined;
}
