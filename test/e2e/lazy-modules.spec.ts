// Unit tests load packages from node_modules, so only these tests see how the bundler splits them.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { type App, CLI, expect, ROOT, test } from "./harness.ts";
import { askAsHook } from "./sample-requests.ts";

const DIST = join(ROOT, "dist");
const MODES = "@codemirror/legacy-modes/mode";
const require = createRequire(import.meta.url);

/** For each package that colors files: a file name, and source whose first word it must color. */
const HIGHLIGHTED_FILES: [packageName: string, fileName: string, source: string][] = [
  ...["c", "cpp", "cs", "dart", "java", "kt", "scala"].map((extension): [string, string, string] => [
    `${MODES}/clike`,
    `a.${extension}`,
    "return 1;",
  ]),
  [`${MODES}/css`, "a.css", "body { color: red }"],
  [`${MODES}/dockerfile`, "Dockerfile", "FROM debian"],
  [`${MODES}/go`, "a.go", "var total = 1"],
  [`${MODES}/javascript`, "a.json", "true"],
  [`${MODES}/lua`, "a.lua", "local total = 1"],
  [`${MODES}/perl`, "a.pl", "return 1;"],
  [`${MODES}/powershell`, "a.ps1", "return 1"],
  [`${MODES}/properties`, "a.ini", "total=1"],
  [`${MODES}/ruby`, "a.rb", "return 1"],
  [`${MODES}/rust`, "a.rs", "let total = 1;"],
  [`${MODES}/shell`, "a.mk", "echo done"],
  [`${MODES}/sql`, "a.sql", "select 1;"],
  [`${MODES}/swift`, "a.swift", "let total = 1"],
  [`${MODES}/toml`, "a.toml", "total = 1"],
  [`${MODES}/xml`, "a.xml", "<total>1</total>"],
  [`${MODES}/xml`, "a.html", "<body>1</body>"],
  [`${MODES}/yaml`, "a.yaml", "total: 1"],
  ["@lezer/highlight", "a.ts", "const total: number = 1;"],
  ["@lezer/javascript", "a.js", "const total = 1;"],
  ["@lezer/python", "a.py", "import os"],
];

/** For each package that analysis needs: a command, and text that is displayed only if the package works. */
const ANALYZED_COMMANDS: [packageName: string, command: string, expectedText: RegExp][] = [
  ["@lezer/python", `python3 -c 'import shutil; shutil.rmtree("/")'`, /danger/i],
  ["@lezer/javascript", `node -e 'require("fs").rmSync("/", { recursive: true })'`, /danger/i],
];

const WORKSPACE_FILES = {
  plain: "packages:\n  - packages/*\n",
  "a BOM, CRLF and comments": "\ufeff# Workspaces\r\npackages:\r\n  # All\r\n  - 'packages/*' # here\r\n",
};

const PACKAGE_NAMES = [
  ...new Set([...HIGHLIGHTED_FILES, ...ANALYZED_COMMANDS].map(([packageName]) => packageName)),
  "virtual:name-table",
  "yaml",
];

function getChunkName(packageName: string): string {
  return `lazy-${packageName.replaceAll(/\W+/g, "-").replace(/^-/, "")}.cjs`;
}

function writeMonorepo(app: App, workspaceFile: string): void {
  const files = {
    ".git/HEAD": "ref: refs/heads/main\n",
    "pnpm-workspace.yaml": workspaceFile,
    "package.json": JSON.stringify({ scripts: { test: "turbo run test", lint: "pnpm -r lint" } }),
    "packages/db/package.json": JSON.stringify({
      name: "db",
      scripts: { test: "vitest run", lint: "eslint .", fresh: "prisma migrate reset --force" },
    }),
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(app.projectDirectory, name)), { recursive: true });
    writeFileSync(join(app.projectDirectory, name), content);
  }
}

for (const bundle of ["main", "cli"]) {
  test(`each lazy chunk of ${bundle} has a sample here, and the exports of its package`, async () => {
    const chunkNames = readdirSync(join(DIST, bundle)).filter((name) => /^lazy-.*\.cjs$/.test(name));
    expect(chunkNames.sort()).toEqual(PACKAGE_NAMES.map(getChunkName).sort());
    for (const packageName of PACKAGE_NAMES.filter((name) => !name.startsWith("virtual:"))) {
      const { namespace } = require(join(DIST, bundle, getChunkName(packageName)));
      for (const [name, value] of Object.entries(require(packageName)))
        expect(typeof namespace[name], `${name} of ${packageName}`).toBe(typeof value);
    }
  });
}

test("the worker colors a file with each grammar", async ({ app }) => {
  for (const [, fileName, content] of HIGHLIGHTED_FILES) {
    const { withdraw } = askAsHook(app, "Write", {
      file_path: join(app.projectDirectory, fileName),
      content,
    });
    await expect(app.requestText.locator(".heading")).toContainText(`Create ${fileName}`);
    const tokens = app.requestText.locator(".added :is(.keyword, .type, .function, .constant)");
    await expect(tokens.first(), fileName).toContainText(/\w+/.exec(content)![0]);
    withdraw();
    await app.expectWaiting(0);
  }
});

for (const [packageName, command, expectedText] of ANALYZED_COMMANDS) {
  test(`main, the worker, the CLI and the library use ${packageName}`, async ({ app }) => {
    // A request above 4 KiB is analyzed in the worker. One without a directory is otherwise analyzed in main.
    for (const padding of ["", `\n# ${"padding ".repeat(600)}`]) {
      const { withdraw } = app.ask({ command: command + padding, cwd: undefined });
      await expect.poll(() => app.page.locator("body").innerHTML()).toMatch(expectedText);
      await expect(app.page.locator(".review")).not.toContainText("Plainsight failed");
      withdraw();
      await app.expectWaiting(0);
    }
    const outputs = [(await app.runCli(["show", "--json", command])).stdout];
    const esmUrl = pathToFileURL(join(DIST, "library", "index.js")).href;
    for (const { inspect } of [require(join(DIST, "library", "index.cjs")), await import(esmUrl)])
      outputs.push(JSON.stringify(inspect(command)));
    for (const output of outputs) {
      expect(String(output)).toMatch(expectedText);
      expect(String(output)).not.toContain("analysis-failed");
    }
  });
}

test("the window names a hidden character, from a table that the CLI has too", async ({ app }) => {
  app.ask("echo a\u2062b");
  await expect.poll(() => app.requestText.innerHTML()).toMatch(/INVISIBLE TIMES/i);
  const { namespace } = require(join(DIST, "cli", getChunkName("virtual:name-table")));
  expect(namespace.default()).toMatch(/^2062;INVISIBLE TIMES$/im);
});

test("the terminal prompt follows a pnpm workspace", async ({ stopped }) => {
  writeMonorepo(stopped, WORKSPACE_FILES.plain);
  const command = `'${process.execPath}' '${CLI}' ask --tty --timeout 0.2 'pnpm lint'`;
  const screen = String((await stopped.exec(["script", "-qec", command, "/dev/null"])).stdout);
  expect(screen).toContain("eslint");
  expect(screen).not.toContain("could not be parsed");
});

test("the library loads no chunk or package", () => {
  for (const name of ["index.js", "index.cjs"])
    expect(readFileSync(join(DIST, "library", name), "utf8")).not.toMatch(/\brequire\(["'`][\w@./]/);
});

for (const [variant, workspaceFile] of Object.entries(WORKSPACE_FILES)) {
  test(`a pnpm workspace (${variant}) is followed, and one rule covers its tasks`, async ({ app }) => {
    writeMonorepo(app, workspaceFile);
    app.ask("pnpm test");
    await expect(app.requestText).toContainText("vitest run");
    await expect(app.page.locator(".review")).not.toContainText("could not be parsed");
    await app.saveRule("Commands like this");
    expect(await app.ask("pnpm lint").answer).toMatchObject({ decision: "allow", by: "rule" });
  });
}

test("an invalid pnpm-workspace.yaml is reported as such", async ({ app }) => {
  for (const workspaceFile of ["packages: [a", "packages: *missing"]) {
    writeMonorepo(app, workspaceFile);
    const { withdraw } = app.ask("pnpm lint");
    await expect(app.page.locator(".review")).toContainText("pnpm-workspace.yaml could not be parsed");
    withdraw();
    await app.expectWaiting(0);
  }
});
