import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { openLocalDisk } from "../../app/workspace/local-disk.ts";
import { createTemporaryDirectory } from "./main/fixture.ts";
import { buildTestView, toRequest } from "./view/fixture.ts";

/** Creates a git repository in a temporary home directory, with `files` committed. */
export function createTestRepository(files: Record<string, string | Uint8Array> = {}) {
  const home = createTemporaryDirectory();
  const cwd = join(home, "project");
  const writeFile = (name, content) => {
    mkdirSync(dirname(join(cwd, name)), { recursive: true });
    writeFileSync(join(cwd, name), content);
  };
  const runShell = (script) =>
    execFileSync("sh", ["-ec", script], {
      cwd,
      env: { HOME: home, PATH: process.env.PATH },
      encoding: "utf8",
    });
  for (const [name, content] of Object.entries({ "README.md": "# Shop\n", "src/a.js": "1\n", ...files }))
    writeFile(name, content);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  runShell("git init -qb main && git add -A && git commit -qm First");

  /** Builds the card for a command, or for a request in the format of the case files, where `/project` is `cwd`. */
  const buildView = (body, sessionPaths = []) => {
    const json = JSON.stringify(typeof body === "string" ? { command: body } : body);
    const request = toRequest(JSON.parse(json.replaceAll("/project", cwd)), cwd);
    return buildTestView(request, {
      disk: openLocalDisk(5000),
      cwd,
      home,
      sessionPaths: new Set(sessionPaths),
    });
  };
  return { home, cwd, writeFile, runShell, buildView };
}
