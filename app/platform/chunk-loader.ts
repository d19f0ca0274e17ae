// Loads the chunks of a bundle with the V8 code caches that the build wrote beside them. It works only in a bundle.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const modules = new Map<string, { exports: unknown }>();

/** A `require` for chunks, which are ASCII. V8 compiles the source if the cache is missing or rejected. */
export function loadChunk(id: string): unknown {
  if (!id.startsWith("./")) return require(id);
  if (modules.has(id)) return modules.get(id)!.exports;
  const chunk = { exports: {} };
  modules.set(id, chunk);
  const filename = join(import.meta.dirname, id);
  const cachePath = `${filename}.${process.versions.v8}.cache`;
  const script = new Script(
    `(function (exports, require, module, __filename, __dirname) {${readFileSync(filename, "latin1")}\n})`,
    { filename, cachedData: existsSync(cachePath) ? readFileSync(cachePath) : undefined },
  );
  script.runInThisContext()(chunk.exports, loadChunk, chunk, filename, import.meta.dirname);
  return chunk.exports;
}
