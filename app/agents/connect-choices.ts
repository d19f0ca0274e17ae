// Reads the user's choices from the installed hooks, whose routes are their only record.
import { InputError } from "../text/errors.ts";
import { ALL_CALLS_OPTION, type ConnectChoices, listConnectOptions, WATCH_OPTION } from "./agent-manifest.ts";
import { readConfigFiles, readConnectedProfiles } from "./config-files.ts";
import { DECLINED_OPTION, listHookOptions } from "./hook-command.ts";
import type { Agent } from "./registry.ts";
import { SESSION_EVENT_OPTION } from "./session-events.ts";

interface InstalledChoices {
  /** What `connect` installs if no option is given. */
  choices: ConnectChoices;
  /** Whether the hooks that are installed now watch. */
  isWatching: boolean;
}

export function getDefaultChoices({ watch }: Agent): ConnectChoices {
  return { watch: watch !== undefined, all: false };
}

/** If the active profile has no hook, the choices of a connected profile apply. */
export function readInstalledChoices(agent: Agent): InstalledChoices {
  const { watch, allCallsOption } = agent;
  if (!watch) return { choices: getDefaultChoices(agent), isWatching: false };
  const activeFiles = readConfigFiles(agent).filter(({ isInstalled }) => isInstalled);
  const files = activeFiles.length > 0 ? activeFiles : (readConnectedProfiles(agent)[0]?.files ?? []);
  const options = new Set(files.flatMap(({ text = "" }) => listHookOptions(text)));
  const hasWatchHook = options.has(WATCH_OPTION.name);
  // Release 0.1.0 had no session hooks, and did not watch by default.
  const isDeclined =
    options.has(DECLINED_OPTION) ||
    (watch.formerMode === "by-default" && options.has(SESSION_EVENT_OPTION) && !hasWatchHook);
  return {
    choices: { watch: !isDeclined, all: allCallsOption !== undefined && options.has(ALL_CALLS_OPTION.name) },
    isWatching: hasWatchHook || (watch.formerMode === "always" && !isDeclined),
  };
}

/** Applies `requested` to `current`. `all` turns `watch` on, and declining `watch` turns `all` off. */
export function mergeChoices(
  agent: Agent,
  current: ConnectChoices,
  requested: Partial<ConnectChoices> = {},
): ConnectChoices {
  const names: string[] = listConnectOptions(agent).map(({ name }) => name);
  const unsupportedName = Object.keys(requested).find((name) => !names.includes(name));
  if (unsupportedName) throw new InputError(`--${unsupportedName} is not an option for ${agent.name}.`);
  if (requested.all && requested.watch === false)
    throw new InputError("--all asks about every watched call, so it cannot be combined with --no-watch.");
  const watch = requested.watch ?? (requested.all === true || current.watch);
  return { watch, all: watch && (requested.all ?? current.all) };
}
