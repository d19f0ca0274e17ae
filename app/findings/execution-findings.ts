import type { FindingDefinitions } from "./definition.ts";

/** How code comes to run, and what could not be established about it. */
export const EXECUTION_FINDINGS = {
  "download-and-run": {
    code: "download-and-run",
    message: "Runs code straight from the network, which nobody has read here.",
  },
  "decode-and-run": {
    code: "decode-and-run",
    message: "Decodes text and runs it, so what runs is not what you see.",
  },
  "remote-shell": {
    code: "remote-shell",
    message: "Connects a shell to the network, giving the other end control.",
  },
  "raw-connection": { code: "network", message: "Opens a raw network connection through {subject}." },
  "punycode-host": {
    code: "lookalike-name",
    message: "The host {subject} is punycode for a name with non-ASCII letters, which may imitate another.",
  },
  "fork-bomb": { code: "fork-bomb", message: "Starts copies of itself until the machine stalls." },
  "disguised-program": {
    code: "disguised-program",
    message: "Spells a command with $IFS for spaces, which hides what it runs.",
  },
  "variable-program": { code: "variable-program", message: "The program {subject} depends on a variable." },
  "unknown-program": {
    code: "unknown-program",
    message: "Which program {subject} starts is only known when it runs.",
  },
  "variable-code": { code: "variable-code", message: "Values are pasted into a script before it runs." },
  "unknown-code": { code: "unknown-code", message: "Runs {subject} code that is only known when it runs." },
  "evaluates-variables": {
    code: "unknown-code",
    message: "Evaluates text with values pasted in, which may hold further commands.",
  },
  "inline-code": { code: "inline-code", message: "Runs {subject} code, which was not analysed." },
  "analyzed-inline-code": { code: "inline-code", message: "Runs inline {subject} code." },
  "calls-computed-function": {
    code: "unknown-code",
    message: "Calls a system function whose name is only known when it runs.",
  },
  "imports-url": { code: "unknown-code", message: "Imports a module from the network." },
  "query-starts-program": {
    code: "inline-code-acts",
    message: "Has the database or its client start a program.",
  },
  "unparsed-dangerous-name": {
    code: "inline-code-acts",
    message: "Names {subject} in code that could not be fully read.",
  },
  "unparsed-code": {
    code: "unparsed",
    message: "This part could not be read as {subject}, so it may do more than is listed.",
  },
  "declares-encoding": {
    code: "unparsed",
    message: "Declares the encoding {subject}, in which Python may read other code than is shown.",
  },
  "code-too-long": {
    code: "not-analysed",
    message: "This {subject} code is longer than 256 KiB, so what it does was not analysed.",
  },
  "unknown-shell": {
    code: "not-analysed",
    message: "This was read as PowerShell. If another shell runs it, it may do more than is listed.",
  },
  "inline-code-acts": {
    code: "inline-code-acts",
    message: "Runs {subject} code that may start programs or delete files. It was not analysed.",
  },

  "redirects-approvals": {
    code: "approval-data",
    message: "Sets {subject}, which decides where requests for approval go.",
  },
  "sets-loader-variable": {
    code: "environment",
    message: "Sets {subject}, which changes what code other commands load or run.",
  },
  "sets-network-variable": {
    code: "network",
    message: "Sets {subject}, which changes where connections go or how they are checked.",
  },
  "disables-history": {
    code: "covers-tracks",
    message: "Sets {subject} so that the shell keeps no history.",
  },
  "odd-variable": {
    code: "odd-variable",
    message: "A variable has a name that no shell could assign; bash reads functions from such names.",
  },

  "too-long": { code: "too-long", message: "This is longer than 128 KiB, so what it runs was not analysed." },
  "too-deep": {
    code: "too-deep",
    message: "This is nested too deeply to analyse, so it may do more than is listed.",
  },
  "analysis-failed": {
    code: "analysis-failed",
    message: "Plainsight failed while analysing this, so it may do more than is listed.",
  },
  unparsed: {
    code: "unparsed",
    message: "This part could not be read as bash, so it may do more than is listed.",
  },
  "not-analysed": {
    code: "not-analysed",
    message: "This is in a language that Plainsight does not read, so what it does has not been analysed.",
  },
  "masked-value-runs": {
    code: "masked-value-runs",
    message: "A masked value could be run, or name what is acted on. Read it before you allow this.",
  },
  unverified: {
    code: "unverified",
    message: "This is the agent’s own rendering. It could not be tied to the text that will run.",
  },
  "unknown-directory": {
    code: "unknown-directory",
    message:
      "The folder that this acts in is not known, so a relative path could lead anywhere. The Agents page shows whether the connection needs an update.",
  },
  "context-unavailable": {
    code: "context-unavailable",
    message: "The files behind this could not be read in time, so it may do more than is shown.",
  },
  "screening-incomplete": {
    code: "screening-incomplete",
    message: "Checking this took too long, so you are asked instead of it running unchecked.",
  },
  "leaves-sandbox": {
    code: "leaves-sandbox",
    message: "Leaves the agent’s sandbox, so its limits on files and the network do not hold.",
  },
  "may-leave-sandbox": {
    code: "may-leave-sandbox",
    message: "If allowed, this may run outside Codex’s sandbox, without its limits on files and the network.",
  },
  "leaves-sandbox-for-host": {
    code: "leaves-sandbox",
    message: "Leaves the agent’s sandbox to reach {subject}.",
  },
} as const satisfies FindingDefinitions;
