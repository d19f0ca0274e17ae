import { type Dirent, existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import ignore, { type Ignore } from "ignore";
import { isReadError } from "../../text/errors.ts";

/** `location` is in bytes where `path` cannot be, since a file's name need not be UTF-8. */
export type WalkEntry = { path: string; location: string | Buffer } & (
  { type: "file" } | { type: "skipped"; cause: string } | { type: "failed"; error: Error }
);

/** An ignore file's rules, and the relative path from its directory to the one being read. */
interface IgnoreScope {
  rules: Ignore;
  prefix: string;
}

/** Every file at or below a path, in order. A path that is named is read even if it is ignored. */
export function* walkPaths(path: string): Generator<WalkEntry> {
  try {
    if (statSync(path).isDirectory()) yield* walkDirectory(path, path, loadAncestorScopes(resolve(path)));
    else yield { type: "file", path, location: path };
  } catch (error) {
    if (!isReadError(error)) throw error;
    yield { type: "failed", path, location: path, error };
  }
}

function* walkDirectory(
  path: string,
  location: string | Buffer,
  parentScopes: IgnoreScope[],
): Generator<WalkEntry> {
  let entries: Dirent<Buffer>[];
  let scopes = parentScopes;
  try {
    entries = readdirSync(location, { withFileTypes: true, encoding: "buffer" });
    if (entries.some((entry) => entry.isFile() && entry.name.toString() === ".gitignore")) {
      scopes = [loadIgnoreScope(joinPathBytes(location, Buffer.from(".gitignore")), ""), ...parentScopes];
    }
  } catch (error) {
    if (!isReadError(error)) throw error;
    return yield { type: "failed", path, location, error };
  }
  for (const entry of entries.sort((a, b) => Buffer.compare(a.name, b.name))) {
    const name = entry.name.toString();
    const relativePath = entry.isDirectory() ? `${name}/` : name;
    if (name === ".git" || isIgnored(scopes, relativePath)) continue;
    const child = { path: join(path, name), location: joinPathBytes(location, entry.name) };
    if (entry.isDirectory()) {
      const childScopes = scopes.map(({ rules, prefix }) => ({ rules, prefix: prefix + relativePath }));
      yield* walkDirectory(child.path, child.location, childScopes);
    } else if (entry.isFile()) yield { type: "file", ...child };
    else
      yield {
        type: "skipped",
        ...child,
        cause: entry.isSymbolicLink() ? "a symbolic link" : "not a regular file",
      };
  }
}

function joinPathBytes(directory: string | Buffer, name: Buffer): Buffer {
  return Buffer.concat([Buffer.from(directory), Buffer.from(sep), name]);
}

/** The nearest ignore file with a matching rule decides. */
function isIgnored(scopes: IgnoreScope[], name: string): boolean {
  for (const { rules, prefix } of scopes) {
    const { ignored, unignored } = rules.test(prefix + name);
    if (ignored || unignored) return ignored;
  }
  return false;
}

function loadIgnoreScope(file: string | Buffer, prefix: string): IgnoreScope {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  return { rules: rules.add(legacyHookDecode(readFileSync(file))), prefix };
}

/** The ignore files between a directory and the root of its repository, nearest first. */
function loadAncestorScopes(start: string): IgnoreScope[] {
  const scopes: IgnoreScope[] = [];
  for (let directory = start; ; directory = dirname(directory)) {
    const prefix = directory === start ? "" : `${relative(directory, start).replaceAll(sep, "/")}/`;
    const files = [...(prefix ? [".gitignore"] : []), ".git/info/exclude"].map((name) =>
      join(directory, name),
    );
    scopes.push(...files.filter((file) => existsSync(file)).map((file) => loadIgnoreScope(file, prefix)));
    // Rules that ignore the named directory itself would ignore all of it.
    if (existsSync(join(directory, ".git")))
      return scopes.filter(({ rules, prefix: path }) => !path || !rules.ignores(path));
    if (dirname(directory) === directory) return [];
  }
}
