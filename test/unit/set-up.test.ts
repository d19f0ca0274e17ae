import { spawnSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { getDataDirectory } from "../../app/platform/locations.ts";

test.each(["first", "second"])("the %s test has an empty home directory and a clean environment", () => {
  expect(readdirSync(homedir())).toEqual([]);
  expect(getDataDirectory().startsWith(homedir())).toBe(true);
  const script = "[os.homedir(), process.env.CLAUDE_CONFIG_DIR].join()";
  const { stdout } = spawnSync(process.execPath, ["--print", script], { encoding: "utf8" });
  expect(stdout.trim()).toBe(`${homedir()},`);

  writeFileSync(join(homedir(), "leftover"), "");
  process.env.CLAUDE_CONFIG_DIR = homedir();
});
