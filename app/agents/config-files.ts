// Reads the current state of the files that connect an agent.
import { join, resolve } from "node:path";
import { getClientSocketPath } from "../platform/locations.ts";
import { isReadError } from "../text/errors.ts";
import type { ConfigPatch } from "./agent-adapter.ts";
import type { ConnectChoices } from "./agent-manifest.ts";
import { resolveConfigDirectory } from "./config-directory.ts";
import { buildHookCommand, DECLINED_OPTION } from "./hook-command.ts";
import { type Agent, getConfigDirectory } from "./registry.ts";
import type { ConfigEditor } from "./settings/editor.ts";
import { readSettings, withFileErrorContext } from "./settings/files.ts";
import { createHooksEditor } from "./settings/hooks-editor.ts";
import { createOwnedFileEditor } from "./settings/owned-file-editor.ts";
import { createYamlEditor } from "./settings/yaml-editor.ts";

export interface ConfigFileState {
  path: string;
  /** Undefined if the file does not exist. */
  text: string | undefined;
  editor: ConfigEditor;
  /** Whether it contains any Plainsight entry. */
  isInstalled: boolean;
}

/** The inputs that determine what `connect` writes. They do not affect `isInstalled`. */
export interface PatchOptions {
  choices?: ConnectChoices;
  /** The argv that starts the CLI, which is the hook on Windows. */
  cli?: string[];
}

interface Profile {
  directory: string;
  files: ConfigFileState[];
}

export function createEditor(patch: ConfigPatch): ConfigEditor {
  if (patch.type === "hooks") return createHooksEditor(patch.groups);
  return patch.type === "yaml" ? createYamlEditor(patch.settings) : createOwnedFileEditor(patch.content);
}

export function buildConfigPatches(
  agent: Agent,
  socket: string,
  { choices = { watch: true, all: false }, cli = [] }: PatchOptions,
): ConfigPatch[] {
  return agent.adapter.getConfigPatches((mode, option, variables) => {
    const query = [option, agent.watch && !choices.watch && DECLINED_OPTION].filter(Boolean).join("&");
    return buildHookCommand(
      { socket, route: query ? `${agent.id}?${query}` : agent.id, mode, variables },
      cli,
    );
  }, choices);
}

/** Returns an absolute path, since a hook runs in the agent's working directory. */
export function getHookSocketPath(): string {
  return process.platform === "win32" ? getClientSocketPath() : resolve(getClientSocketPath());
}

export function readConfigFiles(
  agent: Agent,
  options: PatchOptions = {},
  directory = getConfigDirectory(agent),
): ConfigFileState[] {
  return buildConfigPatches(agent, getHookSocketPath(), options).map((patch) => {
    const path = join(directory, patch.file);
    const editor = createEditor(patch);
    return withFileErrorContext(path, () => {
      const text = readSettings(path);
      return { path, text, editor, isInstalled: editor.isInstalled(text ?? "") };
    });
  });
}

export function isFullyInstalled(files: ConfigFileState[]): boolean {
  return files.every(({ isInstalled }) => isInstalled);
}

/** Returns the readable profiles other than the active one. */
export function readInactiveProfiles(agent: Agent, options: PatchOptions = {}): Profile[] {
  const activeDirectory = getConfigDirectory(agent);
  const directories = agent.adapter.listProfileDirectories?.(resolveConfigDirectory(agent)) ?? [];
  return directories
    .filter((directory) => directory !== activeDirectory)
    .flatMap((directory) => {
      try {
        return [{ directory, files: readConfigFiles(agent, options, directory) }];
      } catch (error) {
        if (!isReadError(error)) throw error;
        // The error is reported once that profile is active.
        return [];
      }
    });
}

/** Returns the inactive profiles that are connected, which `connect` updates with the active one. */
export function readConnectedProfiles(agent: Agent, options: PatchOptions = {}): Profile[] {
  return readInactiveProfiles(agent, options).filter(({ files }) => isFullyInstalled(files));
}
