import { isCredentialPath } from "../../analysis/paths/credential-files.ts";
import { TEMPORARY_PATH_PREFIX } from "../../analysis/paths/word-resolver.ts";
import { findAncestorIn, getBaseName, getParentPath, isWithin } from "../../text/paths.ts";
import type { GitRepository } from "../../workspace/git/repository.ts";
import { MAX_FILES } from "../../workspace/glob-expansion.ts";
import type { Exemption } from "../operations.ts";
import type { WalkContext } from "../walk-context.ts";

/** The part of a walk that finding build output needs. A checkpoint provides it without an overlay. */
export interface DiskContext {
  disk: WalkContext["disk"];
  overlay: Pick<WalkContext["overlay"], "listDiskDirectory">;
}

/** Directories that a build or an install recreates. A name counts only where git ignores the directory. */
export const BUILD_DIRECTORY_NAMES: ReadonlySet<string> = new Set(
  `dist build out target node_modules coverage htmlcov storybook-static _build .build __pycache__ .venv venv .tox
  .pytest_cache .mypy_cache .ruff_cache .next .nuxt .output .svelte-kit .astro .angular .turbo .vite .parcel-cache
  .nyc_output .docusaurus .gradle .dart_tool .zig-cache zig-out`.split(/\s+/),
);
/** The directories in which a package manager or a cache chooses the names, so that a name proves nothing. */
const INSTALLED_DIRECTORY =
  /^(?:node_modules|site-packages|checkouts|\.(?:tox|gradle|dart_tool|angular|\w+[_-]cache))$/;
const DATABASE_PATH =
  /\.(?:db|db3|sqlite3?|duckdb|rdb|mdb|accdb|realm|kdbx)$|\/(?:PG_VERSION|ibdata1|WiredTiger)$/i;
const TEMPORARY_ROOT =
  /^(?:\/private)?\/(?:tmp|var\/tmp|var\/folders\/[^/]+\/[^/]+\/T)(?=\/.)|^[a-z]:\/.*?\/AppData\/Local\/Temp(?=\/.)/i;
const MAX_CHECKED_ENTRIES = 1000;
/** ELF, Mach-O, universal Mach-O, PE, WebAssembly and `ar`. */
const COMPILED_MAGIC_NUMBERS = [
  "\x7fELF",
  "\xcf\xfa\xed\xfe",
  "\xca\xfe\xba\xbe",
  "MZ\x90\0",
  "\0asm",
  "!<arch>\n",
];
const MAGIC_NUMBER_LENGTH = 8;

/** Returns why the loss of what is on disk at the real path `path` needs no caution, going by its location. */
export function findExemption(context: WalkContext, path: string): Exemption | undefined {
  if (path.startsWith(TEMPORARY_PATH_PREFIX)) return "temporary";
  const kind = context.disk.getStatus(path)?.kind;
  if (isInFreshTemporaryDirectory(context, path, kind !== undefined)) return "temporary";
  if (kind !== "directory" && isSessionFile(context, path)) return "session";
  return isInBuildDirectory(context, path) ? "build-output" : undefined;
}

/** Whether `path` or one of its ancestors is a build directory. */
export function isInBuildDirectory(context: WalkContext, path: string): boolean {
  const repository = context.findRepository(getParentPath(path));
  if (typeof repository === "string") return false;
  const kind = context.disk.getStatus(path)?.kind;
  const isDirectory = kind === undefined || kind === "directory";
  for (
    let directory = isDirectory ? path : getParentPath(path);
    directory.length > repository.rootPath.length;
    directory = getParentPath(directory)
  )
    if (isBuildDirectory(context, repository, directory)) return true;
  return false;
}

/** Whether this agent session made the file at `path`. A credential file or database with content does not count. */
export function isSessionFile({ workspace, disk }: WalkContext, path: string): boolean {
  return workspace.sessionPaths.has(path) && !(isValuableFile(path) && disk.getStatus(path)?.size);
}

/** Whether `path` is an ignored directory on the list of build outputs. */
export function isBuildDirectory(context: DiskContext, repository: GitRepository, path: string): boolean {
  return BUILD_DIRECTORY_NAMES.has(getBaseName(path)) && isIgnoredDirectory(context, repository, path);
}

/** Whether git ignores the directory `path`, which has no tracked file and is no repository. It need not exist. */
export function isIgnoredDirectory(context: DiskContext, repository: GitRepository, path: string): boolean {
  const relativePath = path.slice(repository.rootPath.length + 1);
  if (repository.isTracked(relativePath) !== false || context.disk.getStatus(`${path}/.git`)) return false;
  if (repository.isIgnored(`${relativePath}/`)) return true;
  // A rule such as `dist/*` ignores the contents instead of the directory.
  if (!repository.isIgnored(`${relativePath}/any-name`)) return false;
  if (!context.disk.getStatus(path)) return true;
  const { entries, isComplete } = context.overlay.listDiskDirectory(path, MAX_CHECKED_ENTRIES);
  return (
    isComplete &&
    entries.every(({ name, kind }) =>
      repository.isIgnored(`${relativePath}/${name}${kind === "directory" ? "/" : ""}`),
    )
  );
}

/** Whether losing the file at `path` matters more than losing most others. */
export function isValuableFile(path: string): boolean {
  return DATABASE_PATH.test(path) || isCredentialPath(path);
}

/** Searches what is at `rootPath`, within a build directory, for a credential file, a database or a repository. */
export function inspectBuildDirectory(
  { overlay, disk }: DiskContext,
  rootPath: string,
  isDirectory: boolean,
): "output" | "holds-data" | "too-large" {
  const isInstalled = (path: string): boolean => INSTALLED_DIRECTORY.test(getBaseName(path));
  if (getParentPath(getParentPath(rootPath)).split("/").some(isInstalled)) return "output";
  if (!isDirectory) return isValuableFile(rootPath) ? "holds-data" : "output";
  const pending = [rootPath];
  let remainingCount = MAX_FILES;
  for (const directory of pending) {
    const { entries, isComplete } = overlay.listDiskDirectory(directory, remainingCount);
    remainingCount -= entries.length;
    for (const { name, kind } of entries) {
      const path = `${directory}/${name}`;
      if (name === ".git" || (kind === "file" && isValuableFile(path))) return "holds-data";
      if (kind === "directory" && !isInstalled(directory)) pending.push(path);
      // A package may be a clone that someone works in.
      else if (kind === "directory" && directory.endsWith("/node_modules") && disk.getStatus(`${path}/.git`))
        return "holds-data";
    }
    if (!isComplete) return "too-large";
  }
  return "output";
}

/** Whether the file at the real path `path` is an executable, an object file or a static library. */
export function isCompiledFile({ disk, overlay }: WalkContext, path: string): boolean {
  const start = overlay.isUntouched(path) ? disk.readStart(path, MAGIC_NUMBER_LENGTH) : undefined;
  return start !== undefined && COMPILED_MAGIC_NUMBERS.some((magicNumber) => start.startsWith(magicNumber));
}

/** Whether `path` is in the system's temporary directory, and is either absent or within something the session made. */
function isInFreshTemporaryDirectory(context: WalkContext, path: string, exists: boolean): boolean {
  const { disk, workspace, realCwd, realHome } = context;
  const root = TEMPORARY_ROOT.exec(path)?.[0];
  if (root === undefined) return false;
  const repository = context.findRepository(realCwd);
  const projectPath = typeof repository === "string" ? realCwd : repository.rootPath;
  // A project or a home directory can be located in the temporary directory too.
  if (
    [projectPath, realHome].some((directory) => directory.length > root.length && isWithin(path, directory))
  )
    return false;
  if (!exists) return true;
  const createdPath = findAncestorIn(workspace.sessionPaths, path);
  if (createdPath === undefined || createdPath.length <= root.length) return false;
  // An entry that is older than the directory was moved into it.
  const createdAt = disk.getStatus(createdPath)?.createdAt ?? 0;
  const names =
    disk.getStatus(path)?.kind === "directory"
      ? context.overlay.listDiskDirectory(path, MAX_CHECKED_ENTRIES).entries.map(({ name }) => `/${name}`)
      : [];
  return ["", ...names].every(
    (name) =>
      (disk.getStatus(path + name)?.createdAt ?? createdAt) >= createdAt ||
      workspace.sessionPaths.has(path + name),
  );
}
