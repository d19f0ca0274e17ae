/**
 * The facts about one agent, as data. Protected paths, program specs, CLI help and diagnostics derive from it.
 * In a path pattern, `*` matches within one segment, and a directory includes everything below it.
 */
export interface AgentManifest {
  /** The name in `plainsight connect` and in the hook's route. */
  id: string;
  name: string;
  /** The name of its executable. */
  program: string;
  /** Its settings directory, relative to the home directory. */
  configDirectory: string;
  /** In place of `configDirectory` on Windows. */
  windowsConfigDirectory?: string;
  /** A directory that it also reads settings from inside a project, if that has another name than `configDirectory`. */
  projectDirectory?: string;
  /** Variables that move its settings directory, in order of precedence, to `subdirectory` of their value. */
  directoryVariables: readonly { name: string; subdirectory?: string }[];
  /** Patterns of the paths inside those directories that decide whether it asks for approval. */
  settingsPaths: readonly string[];
  /** The same, as the end of a path in any directory. */
  otherSettingsPaths?: readonly string[];
  /** Patterns of the files that hold its credentials, as the end of a path. */
  credentialPaths?: readonly string[];
  /** Patterns of the arguments that turn its approval prompts off. `*` matches any text. */
  approvalBypassArguments: readonly string[];
  /** Its built-in tools that cannot write. Every other tool may. */
  readOnlyTools: readonly string[];
  /** Where its own `ask` and `deny` rules are, which smart mode honors. */
  permissionRules?: PermissionRuleSources;
  /** An allow from its hook outranks its own deny rules, so a rule for every agent leaves it out unless chosen. */
  allowOutranksDenyRules?: true;
  /** Set if the calls that it approves by itself can be watched. It then has the `watch` option of `plainsight connect`. */
  watch?: {
    /** Follows the agent's name in a sentence, and says when even the watch hook does not run. */
    gap?: string;
    /**
     * How release 0.2.0, which recorded no decline, watched it. `always`: its hook watches without naming `watch`.
     * `by-default`: an install from that release without the watch hook was declined.
     */
    formerMode?: "always" | "by-default";
    /** In place of the label and the sentences of `WATCH_OPTION`. */
    label?: string;
    summaries?: Partial<ConnectOption["summaries"]>;
  };
  /** Set if it has the `all` option of `plainsight connect`, which requires `watch`. */
  allCallsOption?: ConnectOption;
}

/** JSON files with `permissions.ask` and `permissions.deny`, each a list of `Tool` or `Tool(specifier)`. */
export interface PermissionRuleSources {
  /** Relative to the settings directory. */
  userFiles: readonly string[];
  /** Relative to a project directory. */
  projectFiles: readonly string[];
  /** Absolute paths, for every platform. One that ends with `.d` is a directory of such files. */
  managedPaths: readonly string[];
  /** The tool whose specifiers match commands. */
  shellTool: string;
  /** The tool whose specifiers match the files that are read. */
  readTool: string;
}

/** The value of each option of `plainsight connect`. One that the agent does not have is false. */
export interface ConnectChoices {
  watch: boolean;
  all: boolean;
}

export interface ConnectOption {
  /** The CLI flag without its dashes, and the query parameter on the hook's route. */
  name: keyof ConnectChoices;
  /** The checkbox label on the Agents page. */
  label: string;
  /** The description in `plainsight connect --help`. */
  help: string;
  /** The sentence of the connect summary for each value. */
  summaries: { enabled: string; disabled: string };
}

/** Enabled unless the user has declined it. */
export const WATCH_OPTION: ConnectOption = {
  name: "watch",
  label: "Watch what it approves by itself: ask about any command or edit with a caution or danger finding",
  help: "also check the calls that the agent would approve by itself (the default)",
  summaries: {
    enabled:
      "Watching is on: Plainsight checks each command and edit first. One with a caution or danger finding asks you, " +
      "even if the agent would have approved it by itself.",
    disabled:
      "Watching is off: what the agent approves by itself gets no card and no copy, and deny rules do not stop it.",
  },
};

/** For an agent that calls its hook whether or not it would have prompted. */
export const ALL_CALLS_OPTION: ConnectOption = {
  name: "all",
  label: "Ask about every call, not only those with a caution or danger finding",
  help: "ask about every call, not only flagged ones",
  summaries: {
    enabled:
      "Every call that reaches Plainsight asks you, even one that the agent would have approved by itself.",
    disabled:
      "Only a call with a caution or danger finding asks you here. The agent handles the rest as before.",
  },
};

/** For an agent whose only hook for calls is the watch hook. */
export const SESSIONS_ONLY_SUMMARIES = {
  disabled:
    "Watching is off: Plainsight only lists its sessions. No call gets a card or a copy, and no rule applies.",
};

export function listConnectOptions({ watch, allCallsOption }: AgentManifest): ConnectOption[] {
  if (!watch) return [];
  const watchOption = {
    ...WATCH_OPTION,
    label: watch.label ?? WATCH_OPTION.label,
    summaries: { ...WATCH_OPTION.summaries, ...watch.summaries },
  };
  return allCallsOption ? [watchOption, allCallsOption] : [watchOption];
}
