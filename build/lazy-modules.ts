import type { Plugin } from "vite";

/**
 * Emits each package that the source loads with `require` as a file of its own, so that it is not even parsed
 * until it is needed. It works only for CommonJS output.
 */
export function createLazyModulesPlugin(environments: string[]): Plugin {
  const emittedFiles = new Set<string>();
  return {
    name: "lazy-modules",
    enforce: "pre",
    applyToEnvironment: ({ name }) => environments.includes(name),
    resolveId(source, importer, { kind }) {
      if (kind !== "require-call" || !importer || importer.includes("/node_modules/")) return undefined;
      const fileName = `lazy-${source.replaceAll(/\W+/g, "-").replace(/^-/, "")}.cjs`;
      const key = `${this.environment.name}/${fileName}`;
      if (!emittedFiles.has(key))
        this.emitFile({ type: "chunk", id: source, importer, fileName, preserveSignature: "strict" });
      emittedFiles.add(key);
      return { id: `./${fileName}`, external: "absolute" };
    },
  };
}
