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
  "task-directory-computed": {
    code: "script-unread",
    message: "Where {subject} runs is only known when it runs, so it was not read.",
  },
  "task-shell-unknown": {
    code: "script-unread",
    message: "{subject} is set as the shell of these tasks, and may run something else than is shown.",
  },

  "task-not-understood": {
    code: "script-not-followed",
    message: "{subject} is not understood, so what runs may differ from what is shown.",
  },
  "task-name-unknown": {
    code: "script-not-followed",
    message: "{subject} is neither a script nor an installed program, so it was not followed.",
  },
  "task-many-candidates": {
    code: "script-not-followed",
    message: "What {subject} runs depends on many conditions. Only some of the possibilities are shown.",
  },
  "task-value-computed": {
    code: "script-not-followed",
    message: "A part of {subject} is only known when it runs.",
  },
  "task-prerequisite-computed": {
    code: "script-not-followed",
    message: "Which targets {subject} needs is only known when it runs, so their recipes were not read.",
  },
  "task-file-remade": {
    code: "script-not-followed",
    message: "{subject} is shown as it is now. Make may rewrite it first, and then reads it again.",
  },
  "task-implicit-install": {
    code: "script-not-followed",
    message: "If dependencies are outdated, pnpm first installs them and runs {subject}, which is not shown.",
  },
  "task-built-in": {
    code: "script-not-followed",
    message: "A built-in rule of make may build {subject}. It is not shown.",
  },
  "task-repeated": {
    code: "script-not-followed",
    message: "The recipe of {subject} also runs for other files. It is shown once.",
  },
  "task-runner-not-followed": {
    code: "script-not-followed",
    message: "The tasks of {subject} are not read, so what it runs is not shown.",
  },
  "tests-not-followed": {
    code: "script-not-followed",
    message: "The tests in {subject} were not read.",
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
