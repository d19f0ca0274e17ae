import { dirname, isAbsolute, join, parse, sep } from "node:path";
import type { LinkTrace } from "./disk.ts";

const MAX_LINKS = 40;
const MAX_PATH_LENGTH = 4096;
const SEPARATORS = sep === "/" ? "/" : /[\\/]/;
/** Links such as `/proc/self/cwd` resolve differently in this process and in the command's. */
const PROCESS_SPECIFIC_PATH = /^\/(?:proc|dev\/fd)$/;

/**
 * Resolves the absolute `path` one segment at a time, as the kernel does. `path.resolve` would collapse `link/..`
 * without following the link, and `realpath` fails on a missing path, such as a dangling link's target. `readLink`
 * returns undefined for a path that is not a link.
 */
export function traceLinks(
  path: string,
  readLink: (path: string) => string | undefined,
): LinkTrace | undefined {
  if (path.length > MAX_PATH_LENGTH || !isAbsolute(path)) return undefined;
  let current = path;
  const linkTargets: string[] = [];
  const pendingSegments: string[] = [];
  const pushSegments = (next: string): void => {
    const { root } = parse(next);
    if (root) current = root;
    pendingSegments.push(...next.slice(root.length).split(SEPARATORS).reverse());
  };
  pushSegments(path);
  while (pendingSegments.length > 0) {
    const name = pendingSegments.pop()!;
    const next = name === ".." ? dirname(current) : join(current, name);
    if (PROCESS_SPECIFIC_PATH.test(next)) return undefined;
    const target = readLink(normalizeSeparators(next));
    if (target === undefined) current = next;
    else if (linkTargets.length === MAX_LINKS) return undefined;
    else {
      pushSegments(target);
      linkTargets.push(normalizeSeparators(join(current, ...pendingSegments.toReversed())));
    }
  }
  return { realPath: normalizeSeparators(current), linkTargets };
}

export function normalizeSeparators(path: string): string {
  return sep === "/" ? path : path.replaceAll(sep, "/");
}
