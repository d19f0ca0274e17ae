import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { AgentManifest } from "./agent-manifest.ts";

/** Returns the settings directory that the first set variable of `manifest` names, or else its default. */
export function resolveConfigDirectory(manifest: AgentManifest): string {
  for (const { name, subdirectory = "" } of manifest.directoryVariables) {
    const value = process.env[name];
    if (value) return resolve(value.replace(/^~(?=$|[\\/])/, homedir), subdirectory);
  }
  const platformDirectory = process.platform === "win32" ? manifest.windowsConfigDirectory : undefined;
  return join(homedir(), platformDirectory ?? manifest.configDirectory);
}
