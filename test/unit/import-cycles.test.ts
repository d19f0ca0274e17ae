// Directories with the same parent must not import each other in a cycle, counting type imports and everything in
// their subdirectories. A directory's own files are exempt towards its subdirectories: they hold both the interface
// that those implement and the registry that lists them. The linter forbids cycles between files.
import { readdirSync, readFileSync } from "node:fs";
import { join, posix, sep } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "..", "..");
const SOURCE_DIRECTORIES = ["app", "main", "renderer", "build"];
const RELATIVE_IMPORT_PATTERN = /\b(?:from |import\(?\s*|require\(\s*)"(\.\.?\/[^"]+)"/g;

/** The paths of the importing file and of the imported one. */
type Import = [source: string, target: string];

function listImports(directory: string): Import[] {
  return readdirSync(join(ROOT, directory), { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(?:tsx?|[cm]?js)$/.test(name))
    .map((name) => posix.join(directory, ...name.split(sep)))
    .flatMap((source) =>
      Array.from(
        readFileSync(join(ROOT, source), "utf8").matchAll(RELATIVE_IMPORT_PATTERN),
        ([, specifier]): Import => [source, posix.join(posix.dirname(source), specifier!)],
      ),
    );
}

/** Returns the two sibling directories that contain the files, or undefined if one file's directory contains both. */
function getSiblingDirectories(paths: Import): string[] | undefined {
  const [source = [], target = []] = paths.map((path) => path.split("/").slice(0, -1));
  const depth = source.findIndex((name, index) => name !== target[index]);
  if (depth < 0 || depth >= target.length) return undefined;
  return [source, target].map((names) => names.slice(0, depth + 1).join("/"));
}

/** Describes each dependency between two directories that is part of a cycle, with one of its imports. */
function findCyclicDependencies(imports: Import[]): string[] {
  const dependencies = imports.flatMap((paths) => {
    const [source, target] = getSiblingDirectories(paths) ?? [];
    return source && target ? [{ source, target, example: paths.join(" imports ") }] : [];
  });
  const listReachable = (start: string): Set<string> => {
    const reachable = new Set([start]);
    for (const directory of reachable)
      for (const { source, target } of dependencies) if (source === directory) reachable.add(target);
    return reachable;
  };
  return [...Map.groupBy(dependencies, ({ source, target }) => `${source} -> ${target}`)]
    .filter(([, [first]]) => listReachable(first!.target).has(first!.source))
    .map(([name, group]) => `${name} (${group.length}): ${group[0]!.example}`);
}

test("no source directories import each other in a cycle", () => {
  const imports = SOURCE_DIRECTORIES.flatMap(listImports);
  expect(imports).toContainEqual(["main/index.ts", "app/platform/locations.ts"]);
  expect(findCyclicDependencies(imports)).toEqual([]);
});

test("a cycle through subdirectories is found, and imports between a parent and its child are not one", () => {
  const imports: Import[] = [
    ["app/a/deep/x.ts", "app/b/x.ts"],
    ["app/b/x.ts", "app/c/deep/x.ts"],
    ["app/a/x.ts", "app/a/deep/x.ts"],
    ["app/a/deep/x.ts", "app/a/y.ts"],
  ];
  expect(findCyclicDependencies(imports)).toEqual([]);
  expect(findCyclicDependencies([...imports, ["app/c/x.ts", "app/a/y.ts"]])).toEqual([
    "app/a -> app/b (1): app/a/deep/x.ts imports app/b/x.ts",
    "app/b -> app/c (1): app/b/x.ts imports app/c/deep/x.ts",
    "app/c -> app/a (1): app/c/x.ts imports app/a/y.ts",
  ]);
});
