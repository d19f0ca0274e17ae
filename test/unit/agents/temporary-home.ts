import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, vi } from "vitest";
import { AGENT_MANIFESTS } from "../../../app/agents/manifests.ts";

/** Each of these could redirect a test to the developer's real settings. */
const DIRECTORY_VARIABLES = [
  "PLAINSIGHT_SOCKET",
  "XDG_DATA_HOME",
  ...AGENT_MANIFESTS.flatMap(({ directoryVariables }) => directoryVariables.map(({ name }) => name)),
];

interface Home {
  path: (...names: string[]) => string;
  write: (name: string, content: string | Uint8Array) => string;
}

/** Gives each test of the file an empty home directory. */
export function useTemporaryHome(): Home {
  let home = "";
  beforeEach(() => {
    home = mkdtempSync(join(tmpdir(), "home-"));
    for (const name of DIRECTORY_VARIABLES) vi.stubEnv(name, undefined);
    vi.stubEnv("HOME", home);
    vi.stubEnv("USERPROFILE", home);
    vi.stubEnv("PLAINSIGHT_HOME", join(home, "plainsight"));
  });
  afterEach(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  return {
    path: (...names) => join(home, ...names),
    write(name, content) {
      const path = join(home, name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
  };
}
