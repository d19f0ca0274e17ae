import { chmodSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeCliCodeCaches } from "./code-cache.mjs";
import { resetDistDirectory } from "./dist-directory.mjs";
import { ROOT, runCommand, getToolCommand } from "./run.mjs";

resetDistDirectory(join(ROOT, "dist"));
runCommand([...getToolCommand("vite/bin/vite.js"), "build", "--config", "build/vite.config.ts"]);
runCommand([...getToolCommand("typescript/bin/tsc"), "--project", "build/tsconfig.library.json"]);
// An ES module can import CommonJS declarations, but not the other way round.
writeFileSync(join(ROOT, "dist", "types", "package.json"), '{ "type": "commonjs" }\n');
writeFileSync(join(ROOT, "dist", "types", "index.d.mts"), 'export * from "./inspect/index.js";\n');
chmodSync(join(ROOT, "dist", "cli", "index.cjs"), 0o755);
writeCliCodeCaches(process.execPath);
