import { join } from "node:path";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { isReadError } from "../text/errors.ts";
import type { SettingReader } from "./agent-adapter.ts";
import { type Agent, getConfigDirectory } from "./registry.ts";
import { readSettings } from "./settings/files.ts";
import { getValueAtPath } from "./values.ts";

/** Runs the adapter's `diagnoseConfig` on the settings files of `agent`. */
export function diagnoseAgentConfig(agent: Agent): string | undefined {
  const directory = getConfigDirectory(agent);
  const readSetting: SettingReader = (file, ...path) => {
    const text = readSettings(join(directory, file))?.replace(/^\ufeff/, "") ?? "";
    return getValueAtPath(file.endsWith(".toml") ? parseToml(text) : parseJson(text), path);
  };
  try {
    return agent.adapter.diagnoseConfig?.(readSetting, directory);
  } catch (error) {
    if (!(isReadError(error) || error instanceof TomlError)) throw error;
    // The agent itself reports a file that it cannot parse.
    return undefined;
  }
}
