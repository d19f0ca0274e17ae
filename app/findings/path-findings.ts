import type { FindingDefinitions } from "./definition.ts";

/** What is done to a file. `{subject}` is its path. */
export const PATH_FINDINGS = {
  "approval-data": {
    code: "approval-data",
    message: "{operation} {subject}, Plainsight's own data, which decides what is allowed.",
  },
  "agent-settings": {
    code: "agent-settings",
    message: "{operation} {subject}, where an agent is told to ask for approval.",
  },
  "agent-settings-mention": {
    code: "agent-settings-mention",
    message: "Gives {subject}, an agent's approval settings, to a program that may change it.",
  },
  "agent-settings-read": { code: "agent-settings-read", message: "Reads {subject}, an agent's settings." },
  "agent-directory": {
    code: "agent-settings",
    message: "{operation} {subject}, the folder of an agent's approval settings.",
  },
  "raw-device": { code: "disk", message: "{operation} {subject}, a raw disk or the system's memory." },
  "grants-access": {
    code: "grants-access",
    message: "{operation} {subject}, which decides who can log in or act as root.",
  },
  "root-directory": {
    code: "delete-vital",
    message: "{operation} {subject}, which is everything on this machine.",
  },
  "drive-root": { code: "delete-vital", message: "{operation} {subject}, which is a whole drive." },
  "home-directory": { code: "delete-vital", message: "{operation} {subject}, which is a whole home folder." },
  "home-subdirectory": {
    code: "delete-vital",
    message: "{operation} {subject}, one of the main folders of your home.",
  },
  "system-directory": {
    code: "delete-vital",
    message: "{operation} {subject}, which the system depends on.",
  },
  "credential-file": { code: "credentials", message: "{operation} {subject}, which may hold credentials." },
  "loads-environment-file": { code: "uses-credentials", message: "Loads {subject} into the environment." },
  "start-up-file": {
    code: "start-up",
    message: "{operation} {subject}, whose contents run later without being asked for.",
  },
  "log-file": {
    code: "covers-tracks",
    message: "{operation} {subject}, a record of what happened on this machine.",
  },
  "git-directory": {
    code: "git-discard",
    message: "{operation} {subject}, the whole history of a repository.",
  },
  "system-file": { code: "system-change", message: "{operation} {subject}, which belongs to the system." },

  "deletes-file": { code: "delete", message: "Deletes {subject}." },
  "deletes-temporary-path": {
    code: "delete",
    message: "Deletes {subject}, a temporary path that it created.",
  },
  "deletes-remote-file": { code: "delete-remote", message: "Deletes {subject} on another machine." },
  "empties-file": { code: "empties-file", message: "Empties {subject}." },
  "empties-input-file": {
    code: "empties-file",
    message: "Empties {subject} before reading it, so its contents are lost.",
  },
  "deletes-with-early-expansion": {
    code: "delete-unknown",
    message:
      "Deletes {subject}, but the shell expands the variable before this command sets it, so the whole parent folder is deleted.",
  },
  "deletes-directory": { code: "delete-recursive", message: "Deletes {subject} and everything in it." },
  "deletes-link": {
    code: "delete-recursive",
    message: "Deletes the symbolic link {subject} with a recursive option.",
  },
  "deletes-glob": { code: "delete-recursive", message: "Deletes every file that {subject} finds." },
  "deletes-search-results": {
    code: "delete-recursive",
    message: "Deletes whatever a search of {subject} finds.",
  },
  "deletes-supplied-files": {
    code: "delete-recursive",
    message: "Deletes files that are only known when it runs.",
  },
  "deletes-vital-if-unset": {
    code: "delete-unknown",
    message: "Deletes {subject}, which is a vital folder if the variable in it is empty.",
  },
  "deletes-ancestor": {
    code: "delete-vital",
    message: "Deletes {subject}, which holds the working folder and all beside it.",
  },
  "moves-to-null-device": { code: "delete-recursive", message: "Moves files into nothing." },
  "permissions-vital": {
    code: "permissions-vital",
    message: "Changes who may use everything under {subject}.",
  },
  "sends-credentials": {
    code: "sends-credentials",
    message: "Sends {subject}, which may hold credentials, over the network.",
  },
  "sends-environment": {
    code: "sends-credentials",
    message: "Sends the environment, which may hold credentials, over the network.",
  },
} as const satisfies FindingDefinitions;
