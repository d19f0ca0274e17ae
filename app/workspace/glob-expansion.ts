import { compileGlob, hasWildcard, unescapeGlob } from "../text/globs.ts";
import type { Overlay } from "./overlay.ts";
import type { DirectoryEntry } from "./disk.ts";

/** The most files that one word or one operation is checked for. */
export const MAX_FILES = 20_000;

/** Lists the paths that the absolute `pattern` may match. `isComplete` is false if a limit is exceeded. */
export function expandGlob(
  pattern: string,
  overlay: Overlay,
  matchesHidden = false,
): { paths: string[]; isComplete: boolean } {
  const [root = "", ...segments] = pattern.split("/");
  let isComplete = true;
  const listMatches = (
    directory: string,
    segment: string,
    isMatch: (name: string) => boolean,
  ): DirectoryEntry[] =>
    overlay.tracePath(`${directory}/`, true).flatMap(({ realPath }) => {
      const listing = overlay.listDirectory(realPath === "/" ? "" : realPath, MAX_FILES + 1);
      isComplete &&= listing.isComplete;
      return listing.entries.filter(
        ({ name }) => (matchesHidden || !name.startsWith(".") || segment.startsWith(".")) && isMatch(name),
      );
    });
  let paths = [root];
  for (const [index, segment] of segments.entries()) {
    if (!hasWildcard(segment)) paths = paths.map((path) => `${path}/${unescapeGlob(segment)}`);
    else if (segment === "**" && index < segments.length - 1) {
      // As in zsh, and in bash with `globstar`. The loop visits what it appends. Plain bash matches links too.
      const links: string[] = [];
      for (const path of paths)
        for (const { name, kind } of listMatches(path, segment, () => true))
          if (kind !== "file") (kind === "directory" ? paths : links).push(`${path}/${name}`);
      paths = paths.concat(links);
    } else {
      const isMatch = compileGlob(segment);
      paths = paths.flatMap((path) =>
        listMatches(path, segment, isMatch).map(({ name }) => `${path}/${name}`),
      );
    }
  }
  const mayExist = (path: string): boolean =>
    overlay
      .tracePath(path, false)
      .some(({ realPath }) =>
        path.endsWith("/") ? overlay.mayBeDirectory(realPath) : overlay.mayExist(realPath),
      );
  return {
    paths: hasWildcard(segments.at(-1)!) ? paths : paths.filter(mayExist),
    isComplete: isComplete && !overlay.disk.isExpired(),
  };
}
