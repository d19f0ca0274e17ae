import { constants, readFile, stat } from "node:fs/promises";
import { findGitDirectories, findRepositoryRoot, type DiscoveryDisk } from "./git/discovery.ts";
import { isReadError } from "../text/errors.ts";
import { collapseDotSegments, getBaseName, getParentPath, isWithin } from "../text/paths.ts";
import { normalizeSeparators } from "./real-path.ts";

/** Raw text. `branch` is an abbreviated commit id if `HEAD` is detached. */
export interface RepositoryName {
  repository: string;
  branch?: string;
}

/** A file's content, `true` for anything else that exists, and `false` for an absent path. */
type PathState = string | boolean;

const MAX_FILE_BYTES = 4096;
const MAX_PATH_COUNT = 200;

/** Names the repository of `directory`. A linked worktree has its repository's name, and one at `home` has none. */
export async function readRepositoryName(
  directory: string,
  home: string,
): Promise<RepositoryName | undefined> {
  // Discovery is synchronous, so it is repeated until each path that it consults has been read.
  const states = new Map<string, PathState>();
  while (states.size < MAX_PATH_COUNT) {
    let unreadPath: string | undefined;
    const getState = (path: string): PathState => {
      if (!states.has(path)) unreadPath ??= path;
      return states.get(path) ?? true;
    };
    const name = findRepositoryName(normalizeSeparators(directory), normalizeSeparators(home), {
      exists: (path) => getState(path) !== false,
      readText(path) {
        const state = getState(path);
        return typeof state === "string" ? state : undefined;
      },
    });
    if (unreadPath === undefined) return name;
    states.set(unreadPath, await readPathState(unreadPath));
  }
  return undefined;
}

async function readPathState(path: string): Promise<PathState> {
  try {
    const stats = await stat(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return true;
    return await readFile(path, { encoding: "utf8", flag: constants.O_RDONLY | constants.O_NONBLOCK });
  } catch (error) {
    if (!isReadError(error)) throw error;
    return false;
  }
}

function findRepositoryName(
  directory: string,
  home: string,
  disk: DiscoveryDisk,
): RepositoryName | undefined {
  const root = findRepositoryRoot(collapseDotSegments(directory), disk);
  const directories = root && !isWithin(home, root) && findGitDirectories(root, disk);
  if (!directories) return undefined;
  const commonDirectory = collapseDotSegments(directories.commonDirectory);
  const isUnnamed = /^\.(?:git|bare)$/.test(getBaseName(commonDirectory));
  const head = disk.readText(`${directories.gitDirectory}/HEAD`) ?? "";
  // With the reftable format, `HEAD` names the placeholder `.invalid`.
  const branch = /^ref: refs\/heads\/([^.\n].*)/.exec(head)?.[1] ?? /^[\da-f]{7}/.exec(head)?.[0];
  const repository = getBaseName(isUnnamed ? getParentPath(commonDirectory) : commonDirectory);
  return { repository: repository.replace(/(?<=.)\.git$/, ""), branch };
}
