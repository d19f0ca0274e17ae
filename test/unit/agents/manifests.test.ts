import { readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test, vi } from "vitest";
import { resolveConfigDirectory } from "../../../app/agents/config-directory.ts";
import { AGENT_MANIFESTS, findAgentManifest } from "../../../app/agents/manifests.ts";
import { useTemporaryHome } from "./temporary-home.ts";

const home = useTemporaryHome();

test("every adapter directory is in AGENT_MANIFESTS", () => {
  const paths = readdirSync(join(import.meta.dirname, "../../../app/agents"), {
    recursive: true,
    encoding: "utf8",
  });
  const directories = paths.filter((path) => /[\\/]adapter\.ts$/.test(path)).map((path) => dirname(path));
  expect(directories.sort()).toEqual(AGENT_MANIFESTS.map(({ id }) => id).sort());
});

test.each([
  ["codex", {}, ".codex"],
  ["codex", { CODEX_HOME: "~/custom" }, "custom"],
  ["gemini", { GEMINI_CLI_HOME: "~/custom" }, "custom/.gemini"],
  ["pi", {}, ".pi/agent"],
  ["pi", { PI_CODING_AGENT_DIR: "~/custom" }, "custom"],
  ["opencode", { XDG_CONFIG_HOME: "~/xdg" }, "xdg/opencode"],
  ["opencode", { XDG_CONFIG_HOME: "~/xdg", OPENCODE_CONFIG_DIR: "~/custom" }, "custom"],
])("the settings directory of %s with %j is ~/%s", (id, variables, expected) => {
  for (const [name, value] of Object.entries<string>(variables)) vi.stubEnv(name, value);
  expect(resolveConfigDirectory(findAgentManifest(id)!)).toBe(home.path(expected));
});
