import type { Plugin } from "vite";

const CHUNK_PREFIX = "\0lazy-chunk:";
const LOADER_PREFIX = "\0lazy-loader:";

/**
 * Emits each package that the source loads with `require` as a file of its own, so that it is not even parsed
 * until it is needed. It works only for CommonJS output.
 *
 * The file exports the package's namespace as one value. As an entry itself, a CommonJS package would lose its
 * named exports, which the bundler cannot list.
 */
export function createLazyModulesPlugin(environments: string[]): Plugin {
  /** The names of the files that each environment's current build has emitted. */
  const emittedFiles = new Map<string, Set<string>>();
  return {
    name: "lazy-modules",
    enforce: "pre",
    applyToEnvironment: ({ name }) => environments.includes(name),
    buildStart() {
      emittedFiles.set(this.environment.name, new Set());
    },
    resolveId(source, importer, { kind }) {
      if (source.startsWith(CHUNK_PREFIX)) return source;
      if (importer?.startsWith(LOADER_PREFIX)) return { id: source, external: "absolute" };
      if (kind !== "require-call" || !importer || importer.includes("/node_modules/")) return undefined;
      const fileName = `lazy-${source.replaceAll(/\W+/g, "-").replace(/^-/, "")}.cjs`;
      const fileNames = emittedFiles.get(this.environment.name)!;
      if (!fileNames.has(fileName))
        this.emitFile({ type: "chunk", id: CHUNK_PREFIX + source, fileName, preserveSignature: "strict" });
      fileNames.add(fileName);
      return LOADER_PREFIX + fileName;
    },
    load(id) {
      if (id.startsWith(CHUNK_PREFIX))
        return `export * as namespace from "${id.slice(CHUNK_PREFIX.length)}";`;
      if (!id.startsWith(LOADER_PREFIX)) return undefined;
      return `module.exports = require("./${id.slice(LOADER_PREFIX.length)}").namespace;`;
    },
  };
}
