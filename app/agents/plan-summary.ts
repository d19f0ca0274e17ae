// Describes a connection plan in plain sentences, from its changes and the agent's manifest.
import { homedir } from "node:os";
import { sep } from "node:path";
import { type AgentManifest, type ConnectChoices, listConnectOptions } from "./agent-manifest.ts";
import type { ConfigFileState } from "./config-files.ts";
import type { ConfigFileChange } from "./types.ts";

const COPIES_NOTICE =
  "Plainsight keeps encrypted copies of the files that an agent is about to delete or overwrite, secrets included, " +
  "for a limited time (7 days by default); you can turn that off in Settings.";

/** Without watching, `all` has no effect to describe. */
function summarizeChoices(manifest: AgentManifest, choices: ConnectChoices): string[] {
  return listConnectOptions(manifest)
    .filter(({ name }) => choices.watch || name === "watch")
    .map(({ name, summaries }) => summaries[choices[name] ? "enabled" : "disabled"]);
}

/** `files` is the state before `changes`. */
export function summarizeConnect(
  manifest: AgentManifest,
  changes: ConfigFileChange[],
  files: ConfigFileState[],
  choices: ConnectChoices,
): string[] {
  if (changes.length === 0) return [];
  const { name } = manifest;
  const installedPaths = new Set(files.filter(({ isInstalled }) => isInstalled).map(({ path }) => path));
  const createdFiles = changes.filter(({ before }) => before === undefined);
  const editedFiles = changes.filter(({ path, before }) => before !== undefined && !installedPaths.has(path));
  const updatedFiles = changes.filter(({ path }) => installedPaths.has(path));
  return [
    `${name} will send its approval requests to Plainsight. While the app is not running, ${name} works as before.`,
    ...summarizeChoices(manifest, choices),
    COPIES_NOTICE,
    `${name} will also report session activity: when a session starts, each prompt, and when it ends.`,
    describeFiles(createdFiles, (paths) => `This creates ${paths}. Disconnecting undoes that.`),
    describeFiles(
      editedFiles,
      (paths) => `This adds Plainsight to ${paths} and keeps your other settings. Disconnecting undoes that.`,
    ),
    describeFiles(updatedFiles, (paths) => `This updates Plainsight’s own entries in ${paths}.`),
  ].filter((sentence) => sentence !== undefined);
}

export function summarizeDisconnect({ name }: AgentManifest, changes: ConfigFileChange[]): string[] {
  if (changes.length === 0) return [];
  const editedFiles = changes.filter(({ after }) => after !== undefined);
  const deletedFiles = changes.filter(({ after }) => after === undefined);
  return [
    `${name} will stop sending anything to Plainsight, and ask in its own terminal.`,
    describeFiles(
      editedFiles,
      (paths) => `This removes Plainsight from ${paths} and keeps your other settings.`,
    ),
    describeFiles(deletedFiles, (paths) => `This deletes ${paths}, which Plainsight created.`),
  ].filter((sentence) => sentence !== undefined);
}

/** Returns `formatSentence` of the paths of `changes`, with the home directory as `~`, or undefined if there are none. */
function describeFiles(
  changes: ConfigFileChange[],
  formatSentence: (paths: string) => string,
): string | undefined {
  const home = homedir() + sep;
  const paths = changes.map(({ path }) =>
    path.startsWith(home) ? `~${sep}${path.slice(home.length)}` : path,
  );
  const lastPath = paths.pop();
  if (lastPath === undefined) return undefined;
  return formatSentence(paths.length > 0 ? `${paths.join(", ")} and ${lastPath}` : lastPath);
}
