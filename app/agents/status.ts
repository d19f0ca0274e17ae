// Reports whether each agent is installed, connected and up to date.
import { existsSync } from "node:fs";
import which from "which";
import { isReadError } from "../text/errors.ts";
import { type ConnectChoices, listConnectOptions } from "./agent-manifest.ts";
import { isFullyInstalled, readConfigFiles, readConnectedProfiles } from "./config-files.ts";
import { getDefaultChoices, readInstalledChoices } from "./connect-choices.ts";
import { type Agent, AGENTS, getConfigDirectory, requireAgent } from "./registry.ts";
import { withFileErrorContext } from "./settings/files.ts";
import type { AgentStatus } from "./types.ts";

function isOnPath(program: string): boolean {
  return which.sync(program, { nothrow: true }) !== null;
}

export function isCurlMissing(): boolean {
  return process.platform !== "win32" && !isOnPath("curl");
}

export function isAgentInstalled(agent: Agent): boolean {
  return isOnPath(agent.program) || existsSync(getConfigDirectory(agent));
}

/** Returns the hook commands in the agent's settings, each as a shell line or an argv. */
export function listInstalledHooks(id: string): (string | string[])[] {
  return readConfigFiles(requireAgent(id)).flatMap(({ path, text = "", editor, isInstalled }) =>
    isInstalled ? withFileErrorContext(path, () => editor.listHooks(text)) : [],
  );
}

function getStatus(agent: Agent): AgentStatus {
  const { id, name, watch } = agent;
  const buildStatus = (connected: boolean, choices: ConnectChoices, isWatching: boolean): AgentStatus => ({
    id,
    name,
    installed: isAgentInstalled(agent),
    connected,
    isWatched: connected && isWatching,
    ...(watch?.gap && { watchGap: watch.gap }),
    options: listConnectOptions(agent).map(({ name, label }) => ({ name, label, isEnabled: choices[name] })),
  });
  try {
    const { choices, isWatching } = readInstalledChoices(agent);
    const status = buildStatus(isFullyInstalled(readConfigFiles(agent)), choices, isWatching);
    if (status.connected) return status;
    const connectedProfiles = readConnectedProfiles(agent).map(({ directory }) => directory);
    return connectedProfiles.length > 0 ? { ...status, connectedProfiles } : status;
  } catch (error) {
    if (!isReadError(error)) throw error;
    return { ...buildStatus(false, getDefaultChoices(agent), false), problem: error.message };
  }
}

export function describeAgent(id: string): AgentStatus {
  return getStatus(requireAgent(id));
}

export function listAgents(): AgentStatus[] {
  return AGENTS.map(getStatus);
}

/** Whether the installed files differ from what `planConnect` would write. False if none is installed. */
export function isOutdated(id: string, cli: string[]): boolean {
  const agent = requireAgent(id);
  const options = { choices: readInstalledChoices(agent).choices, cli };
  const activeFiles = readConfigFiles(agent, options);
  const installedFiles = activeFiles.some(({ isInstalled }) => isInstalled) ? activeFiles : [];
  const inactiveFiles = readConnectedProfiles(agent, options).flatMap(({ files }) => files);
  return [...installedFiles, ...inactiveFiles].some(({ editor, text = "" }) => !editor.isCurrent(text));
}
