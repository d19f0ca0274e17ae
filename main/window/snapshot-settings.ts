// The actions of the "Saved files" section of Settings.
import { statSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import type { Core } from "../core/core.ts";
import { InputError, tryRead } from "../../app/text/errors.ts";
import { replacePrefix } from "../../app/text/paths.ts";
import { formatLabel } from "../../app/view/labels.ts";
import { type Actions, captureResult } from "./ipc.ts";

const MAX_PATH_LENGTH = 600;

export function createSnapshotSettingsActions({
  history,
  snapshots,
  settings,
}: Core): Pick<Actions, "getSnapshotStatus" | "excludeProject" | "includeProject" | "deleteSavedFiles"> {
  const listExcluded = (): string[] => settings.current.snapshotExcludedProjects;
  return {
    getSnapshotStatus: async () => ({
      usedBytes: (await snapshots.runJob("getUsage", snapshots.limits).catch(snapshots.logFailure))
        ?.usedBytes,
      excludedProjects: listExcluded().map((path) => formatLabel(path, MAX_PATH_LENGTH)),
    }),
    excludeProject: ({ path }) =>
      captureResult(() => {
        const directory = replacePrefix(path, "~", homedir());
        if (!isAbsolute(directory)) throw new InputError("Write the whole path, such as ~/code/shop.");
        if (!tryRead(() => statSync(directory).isDirectory()))
          throw new InputError("There is no such directory.");
        settings.applyChange({ snapshotExcludedProjects: [...new Set([...listExcluded(), path])] });
      }),
    includeProject: ({ index }) =>
      settings.applyChange({
        snapshotExcludedProjects: listExcluded().filter((_path, pathIndex) => pathIndex !== index),
      }),
    deleteSavedFiles: () =>
      captureResult(async () => {
        await snapshots.deleteAll();
        history.deleteLinksBefore(Number.MAX_SAFE_INTEGER);
      }),
  };
}
