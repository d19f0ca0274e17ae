// Plans and applies `connect` and `disconnect`.
import { checkSocketPath } from "../platform/privacy.ts";
import { InputError } from "../text/errors.ts";
import type { ConnectChoices } from "./agent-manifest.ts";
import { planFileInstall, planFileRemoval } from "./config-changes.ts";
import {
  buildConfigPatches,
  type ConfigFileState,
  createEditor,
  getHookSocketPath,
  readConfigFiles,
  readConnectedProfiles,
  readInactiveProfiles,
} from "./config-files.ts";
import { getDefaultChoices, mergeChoices, readInstalledChoices } from "./connect-choices.ts";
import { summarizeConnect, summarizeDisconnect } from "./plan-summary.ts";
import { requireAgent } from "./registry.ts";
import {
  assertWritable,
  deleteSettings,
  readSettings,
  removeEmptyDirectory,
  withFileErrorContext,
  writeSettings,
} from "./settings/files.ts";
import { TextEditBuffer } from "./settings/text-edit-buffer.ts";
import { readUndoRecord, saveUndoRecord } from "./settings/undo-records.ts";
import { isAgentInstalled, isCurlMissing } from "./status.ts";
import type { ConfigFileChange, ConnectionPlan } from "./types.ts";

function planChanges(
  files: ConfigFileState[],
  planChange: (file: ConfigFileState) => ConfigFileChange | undefined,
): ConfigFileChange[] {
  return files.flatMap((file) =>
    withFileErrorContext(file.path, () => {
      const change = planChange(file);
      if (change) assertWritable(file.path);
      return change ?? [];
    }),
  );
}

/** An option that `choices` omits keeps its installed value. Watching is on unless it was declined. */
export function planConnect(
  id: string,
  { choices, cli }: { choices?: Partial<ConnectChoices>; cli: string[] },
): ConnectionPlan {
  const agent = requireAgent(id);
  checkSocketPath(getHookSocketPath());
  const options = { choices: mergeChoices(agent, readInstalledChoices(agent).choices, choices), cli };
  const inactiveFiles = readConnectedProfiles(agent, options).flatMap(({ files }) => files);
  const files = [...readConfigFiles(agent, options), ...inactiveFiles];
  const changes = planChanges(files, planFileInstall);
  return {
    summary: summarizeConnect(agent, changes, files, options.choices),
    changes,
    nextSteps: [
      ...(isCurlMissing() ? ["Install curl, which the hook runs."] : []),
      ...(isAgentInstalled(agent) ? [] : [`Install ${agent.name}, which was not found.`]),
      ...agent.adapter.nextSteps,
    ],
    limits: agent.adapter.limitations,
  };
}

/**
 * Returns the files that connect an agent on another machine, with paths relative to its settings directory.
 * `requested` defaults as for a new connection, whatever is installed on this machine.
 */
export function renderRemoteSettings(
  id: string,
  socket: string,
  requested?: Partial<ConnectChoices>,
): { file: string; text: string }[] {
  const agent = requireAgent(id);
  const choices = mergeChoices(agent, getDefaultChoices(agent), requested);
  return buildConfigPatches(agent, socket, { choices }).map((patch) => {
    const buffer = new TextEditBuffer("");
    createEditor(patch).add(buffer);
    return { file: patch.file, text: buffer.text };
  });
}

export function planDisconnect(id: string): ConnectionPlan {
  const agent = requireAgent(id);
  const inactiveFiles = readInactiveProfiles(agent).flatMap(({ files }) => files);
  // In reverse order, so that the settings never name a plugin that is already deleted.
  const files = [...inactiveFiles, ...readConfigFiles(agent)].reverse();
  const changes = planChanges(files, planFileRemoval);
  return { summary: summarizeDisconnect(agent, changes), changes, nextSteps: [], limits: [] };
}

export function applyPlan({ changes }: ConnectionPlan): void {
  for (const { path, before } of changes) {
    withFileErrorContext(path, () => {
      if (readSettings(path) !== before) throw new InputError("has changed since it was shown; try again");
    });
  }
  const createdDirectories = changes.flatMap(
    ({ path, after }) => (after === undefined && readUndoRecord(path)?.madeFolders) || [],
  );
  for (const { path, after, undoRecord } of changes) {
    // An undo record is saved before its change and deleted after it, so a failure in between loses nothing.
    if (undoRecord) saveUndoRecord(path, undoRecord);
    withFileErrorContext(path, () =>
      after === undefined ? deleteSettings(path) : writeSettings(path, after),
    );
    if (!undoRecord) saveUndoRecord(path, undefined);
  }
  for (const directory of createdDirectories.sort((a, b) => b.length - a.length))
    removeEmptyDirectory(directory);
}
