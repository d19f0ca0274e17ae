import type { DisplayText } from "../display/display-text.ts";
import type { CallReport, HookEvent } from "../protocol/hook-event.ts";
import type { Outcome } from "../protocol/request.ts";
import type { ConnectChoices } from "./agent-manifest.ts";
import type { HookCommand, HookMode } from "./hook-command.ts";
import type { SessionEventTable } from "./session-events.ts";

/** Entries that `connect` adds to the `hooks` object of a JSON settings file, by event. */
export type HookGroups = Record<string, { matcher?: string; hooks: Record<string, unknown>[] }>;

/** A YAML setting: a scalar that `replaces` only the listed values, or a member of a list. */
export type YamlSetting =
  { path: string[]; value: string; replaces: string[] } | { path: string[]; member: string };

/** One file that connects an agent. `file` is relative to the agent's settings directory. */
export type ConfigPatch =
  | { type: "hooks"; file: string; groups: HookGroups }
  | { type: "yaml"; file: string; settings: YamlSetting[] }
  /** Plainsight owns the whole file. */
  | { type: "owned"; file: string; content: string };

/** Builds the command that posts to this agent's route. `parseHookPayload` gets `option` and `variables` in `query`. */
export type HookBuilder = (mode: HookMode, option?: string, variables?: readonly string[]) => HookCommand;

/** A `HookEvent` without the fields that `parseHookEvent` derives from the manifest. */
export type AdapterEvent =
  | Extract<HookEvent, { type: "ask" | "screen" | "unrecognized" }>
  | ({ type: "answered-elsewhere" } & Omit<CallReport, "agent">);

/** Returns the value at `path` in `file`, a JSON or TOML file relative to the settings directory. */
export type SettingReader = (file: string, ...path: string[]) => unknown;

/** The behavior of one agent. `app/agents/<id>/adapter.ts` exports it as `adapter`. */
export interface AgentAdapter {
  /** What the user must do after `connect`. */
  nextSteps: string[];
  /** What Plainsight never sees of this agent. */
  limitations: string[];
  /** With `watch`, one hook must name that option on its route, unless the manifest's `formerMode` is `always`. */
  getConfigPatches: (buildHook: HookBuilder, choices: ConnectChoices) => ConfigPatch[];
  /** Returns undefined for a payload that it deliberately ignores. Throws a zod error for one that it does not understand. */
  parseHookPayload: (payload: unknown, query: URLSearchParams) => AdapterEvent | undefined;
  /** For an agent that runs a call unless its hook objects: the answer to a call that could not be checked. */
  formatFailure?: (cause: DisplayText) => unknown;
  /** The events that report a session's activity. Those of a `SESSION_EVENT_OPTION` hook bypass `parseHookPayload`. */
  sessionEvents?: SessionEventTable;
  /** Returns the setting that keeps the agent from calling its hook, as the end of "Connected, but …". */
  diagnoseConfig?: (readSetting: SettingReader, configDirectory: string) => string | undefined;
  /** For an agent with profiles. `rootDirectory` is the settings directory that the manifest resolves to. */
  getActiveProfileDirectory?: (rootDirectory: string) => string;
  listProfileDirectories?: (rootDirectory: string) => string[];
}

/** Maps an outcome to `allowAnswer` or a deny answer. Every other outcome maps to undefined, a hand-back. */
export function createAnswerFormatter(
  allowAnswer: unknown,
  buildDenyAnswer: (message: string, stopsTurn: boolean) => unknown,
): (outcome: Outcome) => unknown {
  return ({ decision, by, reason, stopsTurn = false }) => {
    if (by !== "user" && by !== "rule") return undefined;
    if (decision === "allow") return allowAnswer;
    if (decision === "deny" && by === "rule")
      return buildDenyAnswer(`The user has a rule in Plainsight against this. ${reason ?? ""}`.trim(), false);
    if (decision === "deny")
      return buildDenyAnswer(`The user denied this in Plainsight${reason ? `: ${reason}` : "."}`, stopsTurn);
    return undefined;
  };
}
