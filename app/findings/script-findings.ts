import type { FindingDefinitions } from "./definition.ts";

/** Why a task or script was not followed. It is a caution where code will run that could not be read. */
export const SCRIPT_FINDINGS = {
  "script-not-regular": {
    code: "script-unread",
    message: "{subject} is not a regular file, so what it runs was not read.",
  },
  "script-too-large": {
    code: "script-unread",
    message: "{subject} is too large to analyse, so what it runs was not read.",
  },
  "script-link-loop": {
    code: "script-unread",
    message: "{subject} is a link that loops or cannot be resolved, so it was not read.",
  },
  "script-unreadable": {
    code: "script-unread",
    message: "{subject} could not be read, so what it runs is not shown.",
  },
  "script-invalid": {
    code: "script-unread",
    message: "{subject} could not be parsed, so what it runs is not shown.",
  },
  "script-computed": {
    code: "script-unread",
    message: "Which script {subject} starts is only known when it runs, so it was not read.",
  },
  "script-rewritten": {
    code: "script-unread",
    message: "This command writes {subject} and then runs it. Its new content is only known when it runs.",
  },
  "script-created": {
    code: "script-unread",
    message: "{subject} does not exist yet. An earlier command may create it, so what it runs is not shown.",
  },
  "script-limit": {
    code: "script-unread",
    message: "Too many scripts, or nested too deeply: {subject} and what it starts were not read.",
  },
  "script-timeout": {
    code: "script-unread",
    message: "Reading the scripts took too long: {subject} and what follows it were not read.",
  },

  "script-missing": {
    code: "script-not-followed",
    message: "{subject} does not exist now, so it was not read.",
  },
  "task-missing": {
    code: "script-not-followed",
    message: "{subject} was not found in {detail}, so it was not followed.",
  },
  "script-computed-in-code": {
    code: "script-not-followed",
    message: "Starts {subject}, whose path is only known when it runs, so it was not read.",
  },
  "script-binary": {
    code: "script-not-followed",
    message: "{subject} is a compiled program, which was not analysed.",
  },
  "script-possibly-binary": {
    code: "script-not-followed",
    message: "{subject} is too large to read. It is probably a compiled program, and was not analysed.",
  },
  "script-other-language": {
    code: "script-not-followed",
    message: "{subject} is {detail} code, which is shown but was not analysed.",
  },
  "script-cycle": {
    code: "script-not-followed",
    message: "{subject} is started again by a script that it starts. It is shown once.",
  },
  "script-elsewhere": {
    code: "script-not-followed",
    message: "{subject} runs through {detail}, on other files than these, so it was not followed.",
  },
  "script-may-change": {
    code: "script-not-followed",
    message: "The scripts are shown as they are now. {subject} runs first, and may change them.",
  },
} as const satisfies FindingDefinitions;
