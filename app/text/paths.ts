// String operations on paths with forward slashes. None of them reads the disk.

export function getBaseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Whether `path` is `directory` or lies below it. */
export function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(`${directory}/`);
}

/** Returns an empty string for a path in the root directory, and for one without a slash. */
export function getParentPath(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Replaces the directory `prefix` of `path`, if `path` is within it. */
export function replacePrefix(path: string, prefix: string, replacement: string): string {
  return isWithin(path, prefix) ? replacement + path.slice(prefix.length) : path;
}

/** Returns `path` if it is absolute, and otherwise appends it to `directory`. `..` is kept, since it may follow a link. */
export function toAbsolutePath(directory: string, path: string): string {
  return /^(?:\/|[a-zA-Z]:[\\/])/.test(path) ? path : `${directory}/${path}`;
}

/** Removes `.`, `..` and empty segments from the absolute path `path`, without following links. */
export function collapseDotSegments(path: string): string {
  const [root = "", ...names] = path.replace(/^[a-z]:.*/is, (text) => text.replaceAll("\\", "/")).split("/");
  const segments: string[] = [];
  for (const name of names) {
    if (name === "..") segments.pop();
    else if (name !== "" && name !== ".") segments.push(name);
  }
  return `${root}/${segments.join("/")}`;
}

/** Returns the nearest of `path` and its ancestors that `paths` has. */
export function findAncestorIn(paths: { has(path: string): boolean }, path: string): string | undefined {
  for (let current = path; current !== ""; current = getParentPath(current))
    if (paths.has(current)) return current;
  return undefined;
}

/** Returns `path` relative to `directory` if it is below it, and otherwise unchanged. */
export function toRelativePath(path: string, directory: string): string {
  return path.startsWith(`${directory}/`) ? path.slice(directory.length + 1) : path;
}
