import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import manifest from "../../package.json" with { type: "json" };
import { requireX11 } from "../e2e/desktop.ts";
import { ELECTRON, ROOT } from "../e2e/harness.ts";
import { expectApprovals } from "./approval.ts";
import { test, type User } from "./user.ts";

requireX11();

const USE = String.raw`console.log(sanitizeCommandForDisplay("ls\u200b"), inspect("rm -rf ~").risk);`;
const IMPORT = 'import { inspect, sanitizeCommandForDisplay } from "plainsight";';
const REQUIRE = 'const { inspect, sanitizeCommandForDisplay } = require("plainsight");';
/** If the declarations were lost and all were `any`, the last line would be no error, and that is one. */
const TYPED = `${IMPORT}
const text: string = sanitizeCommandForDisplay(new Uint8Array());
const risk: "none" | "note" | "caution" | "danger" = inspect(text).risk;
// @ts-expect-error
const wrong: number = inspect(risk).findings[0].severity;
`;

/** With the real environment, which holds npm's registry settings. */
function runNpm(cwd: string, ...args: string[]) {
  execFileSync("npm", [...args, "--no-audit", "--no-fund"], { cwd, stdio: "pipe" });
}

const SOURCES: Record<string, (user: User) => string> = {
  "the tarball of npm pack"({ home }) {
    runNpm(ROOT, "pack", "--pack-destination", home);
    return `./plainsight-${manifest.version}.tgz`;
  },
  // This installs what is committed.
  "a git URL": () => `git+${pathToFileURL(ROOT)}`,
};

for (const [name, getPackageSpec] of Object.entries(SOURCES)) {
  test(`installed from ${name}, the app, the command and the library work`, async ({ user }) => {
    runNpm(user.home, "install", "--prefix", ".", getPackageSpec(user));
    user.env.PATH = `${join(user.home, "node_modules", ".bin")}:${dirname(process.execPath)}`;
    // Saves downloading Electron again.
    user.env.ELECTRON_OVERRIDE_DIST_PATH = dirname(ELECTRON);
    await expectApprovals(user, ["plainsight"]);
    await expectLibrary(user);
    expect((await user.exec(["node", "-e", 'require.resolve("electron/install.js")'])).status).toBe(0);
  });
}

async function expectLibrary(user: User) {
  for (const [file, importStatement] of Object.entries({ "use.mjs": IMPORT, "use.cjs": REQUIRE })) {
    writeFileSync(join(user.home, file), `${importStatement}\n${USE}`);
    expect(await user.exec(["node", file])).toMatchObject({ stdout: "ls\\u200b danger\n", stderr: "" });
  }
  const files = ["typed.mts", "typed.cts"];
  for (const file of files) writeFileSync(join(user.home, file), TYPED);
  const tsc = ["node", join(ROOT, "node_modules", "typescript", "bin", "tsc"), "--strict", "--noEmit"];
  for (const module of ["node16", "nodenext", "preserve"]) {
    expect(await user.exec([...tsc, "--module", module, ...files])).toMatchObject({ status: 0, stdout: "" });
  }
}
