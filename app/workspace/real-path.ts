import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { dirname, join, parse, sep } from "node:path";
import { hasErrorCode } from "../text/errors.ts";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;
const SEPARATORS = sep === "/" ? "/" : /[\\/]/;
/** Links such as `/proc/self/cwd` resolve differently in this process and in the command's. */
const PROCESS_SPECIFIC_PATH = /^\/(?:proc|dev\/fd)$/;

interface ResolveOptions {
  onLink?: (rewrittenPath: string) => void;
  /** Whether each path that was examined is a symbolic link. Share it only within one request. */
  linkCache?: Map<string, boolean>;
}

/**
 * Resolves `path` one segment at a time, as the kernel does. `path.resolve` would collapse `link/..` without
 * following the link, and `realpath` fails on a missing path, such as a dangling link's target.
 */
export function resolveRealPath(
  baseDirectory: string,
  path: string,
  { onLink, linkCache }: ResolveOptions = {},
): string | undefined {
  if (path.length > MAX_PATH_LENGTH) return undefined;
  let current = baseDirectory;
  const pendingSegments: string[] = [];
  const pushSegments = (next: string): void => {
    const { root } = parse(next);
    if (root) current = root;
    pendingSegments.push(...next.slice(root.length).split(SEPARATORS).reverse());
  };
  pushSegments(path);
  for (let linkCount = 0; pendingSegments.length > 0;) {
    const name = pendingSegments.pop()!;
    const next = name === ".." ? dirname(current) : join(current, name);
    // Calling `lstat` on a UNC path would contact its host.
    if (PROCESS_SPECIFIC_PATH.test(next) || next.startsWith("\\\\")) return undefined;
    const isNextLink = linkCache?.get(next) ?? isLink(next);
    linkCache?.set(next, isNextLink);
    if (!isNextLink) current = next;
    else if (linkCount === MAX_LINKS) return undefined;
    else {
      linkCount++;
      pushSegments(readlinkSync(next));
      onLink?.(join(current, ...pendingSegments.toReversed()));
    }
  }
  // `realpathSync.native` restores the letter case on a case-insensitive file system.
  return existsSync(current) ? realpathSync.native(current) : current;
}

function isLink(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() ?? false;
  } catch (error) {
    // These codes mean that `path` cannot exist. Any other error is inconclusive.
    if (hasErrorCode(error, "ENOTDIR", "ENAMETOOLONG")) return false;
    throw error;
  }
}

export function normalizeSeparators(path: string): string {
  return path.replaceAll(sep, "/");
}
