import type { FindingDefinitions } from "./definition.ts";

/** What a program does, as its spec declares or its database statements show. `{subject}` is the program. */
export const COMMAND_FINDINGS = {
  "changes-connection": {
    code: "approval-data",
    message: "Changes which agents ask Plainsight for approval.",
  },
  "stops-plainsight": {
    code: "approval-data",
    message: "Stops Plainsight, after which agents no longer ask it.",
  },
  "skips-approval": {
    code: "skips-approval",
    message: "Starts {subject} with its own approval prompts turned off.",
  },
  "erases-disk": { code: "disk", message: "{subject} erases or repartitions a disk." },
  "deletes-at-destination": {
    code: "delete-recursive",
    message: "Deletes files at the destination that the source lacks.",
  },
  "deletes-sources": { code: "delete-recursive", message: "Deletes the source files after copying them." },
  "overwrites-project": {
    code: "delete-recursive",
    message: "Generates a project over an existing folder, deleting or replacing the files in it.",
  },
  "wipes-device-data": {
    code: "device-data",
    message: "Erases an app's data, or all data, on a device or emulator.",
  },
  "destructive-verb": {
    code: "destructive-verb",
    message: "The arguments tell {subject} to delete or reset something.",
  },
  "shreds-files": { code: "delete-recursive", message: "Overwrites files so that they cannot be recovered." },
  "elevates-privileges": {
    code: "privileges",
    message: "Runs with another user's rights, usually root's, through {subject}.",
  },
  "changes-accounts": { code: "privileges", message: "Changes user accounts or their rights." },
  "sets-user-id": {
    code: "permissions",
    message: "Makes a program run with its owner's rights, whoever starts it.",
  },
  "makes-world-writable": {
    code: "permissions",
    message: "Lets every user of the machine change these files.",
  },
  "changes-permissions-recursively": {
    code: "permissions",
    message: "Changes the owner or permissions of a whole tree of files.",
  },
  "overwrites-remote": {
    code: "git-remote",
    message: "Overwrites or deletes history on the remote, where others may rely on it.",
  },
  "discards-changes": { code: "git-discard", message: "Discards changes that were never committed." },
  "rewrites-history": { code: "git-discard", message: "Rewrites or drops local history." },
  "sets-git-program": {
    code: "git-config",
    message: "Sets a git option that makes git run programs or talk to another server.",
  },
  "drops-database": { code: "destroys-data", message: "Deletes a whole database." },
  "resets-database": { code: "database", message: "Resets a database, losing what is in it." },
  "reverts-migrations": {
    code: "database",
    message: "Reverts or forces a schema change, which can drop tables and columns with their data.",
  },
  "drops-table": { code: "database", message: "Drops or empties part of a database." },
  "changes-rows": { code: "database", message: "Deletes or overwrites rows of a database table." },
  "changes-every-row": { code: "database", message: "Deletes or overwrites every row of a database table." },
  "destroys-infrastructure": {
    code: "destroys-data",
    message: "Destroys infrastructure or stored data wholesale, with no way back.",
  },
  "deletes-cloud-resource": {
    code: "cloud",
    message: "Deletes or stops something in a cloud account or cluster.",
  },
  "changes-infrastructure": { code: "cloud", message: "Changes live infrastructure." },
  "privileged-container": { code: "container", message: "Gives a container control of this machine." },
  "deletes-containers": {
    code: "container",
    message: "Deletes containers, images or volumes, with any data in them.",
  },
  publishes: { code: "publish", message: "Publishes or deploys to others, which is hard to take back." },
  "shuts-down": { code: "shutdown", message: "Shuts down or restarts the machine." },
  "stops-matching-processes": {
    code: "stops-processes",
    message: "Stops every process that matches, not only those of this task.",
  },
  "schedules-work": {
    code: "start-up",
    message: "Schedules or removes work that runs later without being asked for.",
  },
  "changes-system": {
    code: "system-change",
    message: "Changes the system's services, mounts, packages or protections.",
  },
  "prints-credential": { code: "credentials", message: "Prints a stored credential." },
  "prints-secret-variable": { code: "credentials", message: "Prints {subject}, which may hold a secret." },
  "prints-secret-variables": {
    code: "credentials",
    message: "Prints the environment variables that match {subject}, which may hold secrets.",
  },
  "uses-credential": {
    code: "uses-credentials",
    message: "Fetches a stored credential without printing it.",
  },
  "accepts-connections": { code: "network", message: "Lets other machines connect to this one." },
  "erases-records": { code: "covers-tracks", message: "Erases a record of what happened on this machine." },
  "rebinds-command": { code: "environment", message: "Changes which program a name starts." },
  "sed-executes": { code: "unknown-code", message: "Has sed run text as a shell command." },
  "installs-packages": { code: "installs", message: "Installs packages, which may run their own scripts." },
  "uploads-data": { code: "uploads", message: "Sends local data to another machine." },
} as const satisfies FindingDefinitions;
