import { mkdirSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { beforeEach, vi } from "vitest";

interface Home {
  path: (...names: string[]) => string;
  write: (name: string, content: string | Uint8Array) => string;
}

/** Returns accessors for the current test's temporary home directory, and puts the data directory at `~/plainsight`. */
export function useTemporaryHome(): Home {
  const getPath = (...names: string[]): string => join(homedir(), ...names);
  beforeEach(() => void vi.stubEnv("PLAINSIGHT_HOME", getPath("plainsight")));
  return {
    path: getPath,
    write(name, content) {
      const path = getPath(name);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, content);
      return path;
    },
  };
}
