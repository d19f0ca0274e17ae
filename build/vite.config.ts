import { join } from "node:path";
import { defineConfig, type EnvironmentOptions, type Plugin, type UserConfig } from "vite";
import * as secretTriggers from "../app/programs/secret-triggers.ts";
import * as specIndex from "../app/programs/spec-index.ts";
import { DEV_DIST_DIRECTORY } from "./dev/directory.mjs";
import { discordWebSocketPlugin } from "./discord-websocket.ts";
import { createLazyModulesPlugin } from "./lazy-modules.ts";
import { ROOT } from "./run.mjs";
import { createUnicodeNamesPlugin } from "./unicode-names.ts";

/** V8 keeps a script's source, at two bytes a character unless all are ASCII. */
const MINIFY_OPTIONS = { compress: true, codegen: { asciiOnly: true } };
const LAZY_ENVIRONMENTS = ["main", "cli"];
const LICENSES = { fileName: "THIRD-PARTY-LICENSES.md" };

interface BuildTarget {
  distDirectory: string;
  /** For `npm run dev`: nothing is minified or precomputed, and each bundle is rebuilt when its source changes. */
  isDevelopment: boolean;
}

/**
 * Everything is bundled, so the package has no dependencies to install or load. CommonJS starts faster than
 * ES modules, and a sandboxed preload can be nothing else.
 */
function createBundleOptions(
  { distDirectory, isDevelopment }: BuildTarget,
  outputDirectory: string,
  entries: Record<string, string>,
  formats: ("cjs" | "es")[] = ["cjs"],
): EnvironmentOptions {
  const input = Object.fromEntries(Object.entries(entries).map(([name, file]) => [name, join(ROOT, file)]));
  const output = formats.map((format) => {
    const extension = format === "cjs" ? "cjs" : "js";
    return {
      format,
      // Function names stay for stack traces, which the CLI does not log.
      minify: !isDevelopment && { ...MINIFY_OPTIONS, mangle: { keepNames: outputDirectory !== "cli" } },
      comments: { annotation: format === "es" },
      codeSplitting: { groups: [{ name: "names", test: /unicode-names/ }] },
      entryFileNames: `[name].${extension}`,
      chunkFileNames: `[name]-[hash].${extension}`,
    };
  });
  return {
    consumer: "server",
    // The `main` of jsonc-parser is a UMD file whose imports no bundler can follow.
    resolve: { noExternal: true, mainFields: ["module", "main"] },
    build: {
      outDir: join(distDirectory, outputDirectory),
      target: "node20",
      license: !isDevelopment && LICENSES,
      rolldownOptions: {
        input,
        output,
        // Piscina loads its optional native module only for `niceIncrement`, which is not set. The same holds for
        // zlib-sync and the compression option of @discordjs/ws.
        external: ["electron", "node:sqlite", "@napi-rs/nice", "zlib-sync"],
        preserveEntrySignatures: "allow-extension",
      },
    },
  };
}

/** A new window runs a classic script sooner than a module. */
const classicScript: Plugin = {
  name: "classic-script",
  transformIndexHtml: {
    order: "post",
    handler: (html) => html.replace('type="module"', "defer").replaceAll(" crossorigin", ""),
  },
};

/** Piscina starts its threads from `worker.js` in its own directory. In the bundle that is the `pool-worker` entry. */
const piscinaWorkerPath: Plugin = {
  name: "piscina-worker-path",
  transform: {
    filter: { id: /piscina\/dist\/index\.js$/ },
    handler(code) {
      if (!code.includes("'worker.js'")) this.error("Expected 'worker.js' in piscina/dist/index.js");
      return code.replace("'worker.js'", "'pool-worker.cjs'");
    },
  },
};

/** `asciiOnly` skips tagged templates. An escape means the same to `formatDisplayText`, and in a raw pattern. */
const asciiTemplatesPlugin: Plugin = {
  name: "ascii-templates",
  applyToEnvironment: ({ name }) => LAZY_ENVIRONMENTS.includes(name),
  generateBundle(_options, bundle) {
    const escapeCodeUnit = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
    for (const file of Object.values(bundle))
      if (file.type === "chunk") file.code = file.code.replaceAll(/[^\0-\x7f]/g, escapeCodeUnit);
  },
};

/** Replaces the module that `id` matches with its `values`, so that no process has to compute them. */
function createConstantsPlugin(id: RegExp, values: object): Plugin {
  const exports = Object.entries(values).map(
    ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
  );
  return { name: "constants", load: { filter: { id }, handler: () => exports.join("\n") } };
}

function createConfig(target: BuildTarget): UserConfig {
  const { distDirectory, isDevelopment } = target;
  return {
    root: join(ROOT, "renderer"),
    base: "./",
    logLevel: "warn",
    plugins: [
      // These values are computed once, so a rebuild would keep those of the old specs.
      !isDevelopment && [
        createConstantsPlugin(/\/secret-triggers\.ts$/, secretTriggers),
        createConstantsPlugin(/\/spec-index\.ts$/, specIndex),
      ],
      createLazyModulesPlugin(LAZY_ENVIRONMENTS),
      createUnicodeNamesPlugin(LAZY_ENVIRONMENTS),
      asciiTemplatesPlugin,
      classicScript,
      discordWebSocketPlugin,
      piscinaWorkerPath,
    ],
    build: {
      emptyOutDir: isDevelopment,
      reportCompressedSize: false,
      ...(isDevelopment && { watch: {}, minify: false }),
    },
    environments: {
      client: {
        build: {
          outDir: join(distDirectory, "renderer"),
          target: "chrome146",
          assetsDir: "",
          assetsInlineLimit: 0,
          cssCodeSplit: false,
          modulePreload: false,
          rolldownOptions: { checks: { moduleLevelDirective: false }, output: { format: "iife" } },
          license: !isDevelopment && LICENSES,
        },
      },
      main: createBundleOptions(target, "main", {
        index: "main/launcher.ts",
        main: "main/index.ts",
        jobs: "main/core/jobs.ts",
        worker: "main/core/worker.ts",
        "snapshot-worker": "main/snapshots/worker.ts",
        "pool-worker": "node_modules/piscina/dist/worker.js",
      }),
      chat: createBundleOptions(target, "chat", { index: "main/chat/process/index.ts" }),
      preload: createBundleOptions(target, "preload", { index: "main/window/preload.ts" }),
      cli: createBundleOptions(target, "cli", {
        index: "app/cli/launcher.ts",
        main: "app/cli/index.ts",
      }),
      library: createBundleOptions(target, "library", { index: "app/inspect/index.ts" }, ["es", "cjs"]),
    },
    builder: {
      async buildApp(builder) {
        await Promise.all(
          Object.values(builder.environments).map((environment) => builder.build(environment)),
        );
      },
    },
  };
}

export default defineConfig(({ mode }) => {
  const isDevelopment = mode === "development";
  return createConfig({
    distDirectory: isDevelopment ? DEV_DIST_DIRECTORY : join(ROOT, "dist"),
    isDevelopment,
  });
});
