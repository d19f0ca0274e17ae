import type { ConnectChoices } from "./agent-manifest.ts";
import type { UndoRecord } from "./settings/undo-records.ts";

export interface AgentStatus {
  /** The manifest's `id`. */
  id: string;
  name: string;
  installed: boolean;
  connected: boolean;
  /** Whether its hook, as installed, also receives the calls that it approves by itself. */
  isWatched: boolean;
  /** The manifest's `watch.gap`. */
  watchGap?: string;
  /** The directories of inactive profiles that are connected, if the active profile is not. */
  connectedProfiles?: string[];
  /** Why its settings could not be read, if so. */
  problem?: string;
  /** Its options of `connect`, each with the value that `connect` keeps if the option is not given. */
  options: { name: keyof ConnectChoices; label: string; isEnabled: boolean }[];
}

/** `undefined` stands for a file that does not exist. */
export interface ConfigFileChange {
  path: string;
  before: string | undefined;
  after: string | undefined;
  /** How to revert the change. Set only by `planConnect`. */
  undoRecord?: UndoRecord;
}

/** What connecting or disconnecting would do. Nothing is written until it is applied. */
export interface ConnectionPlan {
  /** What `changes` do, in plain sentences. Empty if `changes` is. */
  summary: string[];
  /** Empty if there is nothing to do. */
  changes: ConfigFileChange[];
  /** What the user still has to do. */
  nextSteps: string[];
  /** What Plainsight will never see of this agent. */
  limits: string[];
}
