/** Each command's code is loaded only when it is run, since start-up is most of what a call costs. */
import { Command, CommanderError, InvalidArgumentError } from "commander";
import { VERSION } from "../platform/installation.ts";
import { registerAgentCommands } from "./agents/register.ts";
import type { AskOptions } from "./ask.ts";
import { ExitError, EXIT_USAGE } from "./exit.ts";
import type { ShowOptions } from "./show.ts";

const MAX_TIMEOUT_SECONDS = 2_000_000;
const LANGUAGE_OPTION = ["--language <name>", "the language it is in, if it is not a shell command"] as const;

const program = new Command("plainsight")
  .description(
    "The approval prompt for coding agents: what you see is what runs.\nWith no command, starts the app or shows its window.",
  )
  .version(VERSION)
  .helpCommand(true)
  // A usage error may quote part of a command, so it is thrown, to be sanitized like any other.
  .exitOverride()
  .configureOutput({ outputError: () => {} });

function addApprovalCommand(name: string): Command {
  return program
    .command(name)
    .option("--agent <name>", "who is asking")
    .option("--session <id>", "the caller's session, for rules that last only as long")
    .option("--description <text>", "what the caller says it is for")
    .option("--timeout <seconds>", "give up after this long; that never allows", parseTimeoutSeconds)
    .option("--tty", "prompt on this terminal instead of in the app");
}

addApprovalCommand("ask")
  .summary("ask a person about a command")
  .description(
    "Ask a person about a command. If it is allowed, write its exact bytes.\n" +
      "Exits 0 if allowed, 1 if denied, 2 on bad usage, 3 if nobody answered.",
  )
  .argument("[command]", "the command as one argument; otherwise standard input is read")
  .option(...LANGUAGE_OPTION)
  .action(async (command: string | undefined, options: AskOptions) =>
    (await import("./ask.ts")).runAskCommand(command, options),
  );

addApprovalCommand("run")
  .summary("ask, then run the command in bash")
  .description(
    "Ask a person about a command, then run it in bash.\nExits with its status, or 126 if it was not allowed.",
  )
  .argument("<command>", "the command as one argument")
  .action(async (command: string, options: AskOptions) =>
    (await import("./run.ts")).runInBashCommand(command, options),
  );

program
  .command("show")
  .description("print a command with nothing hidden; needs no app")
  .argument("[command]", "the command as one argument; otherwise standard input is read")
  .option("--json", "print the whole inspection")
  .option(...LANGUAGE_OPTION)
  .action(async (command: string | undefined, options: ShowOptions) =>
    (await import("./show.ts")).runShowCommand(command, options),
  );

program
  .command("scan")
  .summary("find hidden content in files")
  .description("Find hidden content in files. Exits 0 if clean, 1 with findings, 2 on an error.")
  .argument("[paths...]", "files and directories; - or none reads standard input")
  .option("--json", "print one JSON document")
  .action(async (paths: string[], options: { json?: boolean }) =>
    (await import("./scan/scan.ts")).runScanCommand(paths, options),
  );

registerAgentCommands(program);

program
  .command("acp")
  .summary("run an editor's agent behind Plainsight")
  .description(
    "Run an agent that speaks the Agent Client Protocol, and show its permission requests as cards.\nExits as the agent does.",
  )
  .usage("-- <agent command...>")
  .argument("<command...>", "the agent's program and its arguments")
  .action(async (command: string[]) => (await import("./acp/proxy.ts")).runAcpCommand(command));

program
  .command("demo")
  .description("queue harmless samples, and print your answers")
  .action(async () => (await import("./demo.ts")).runDemoCommand());

function parseTimeoutSeconds(value: string): number {
  if (Number(value) > 0 && Number(value) <= MAX_TIMEOUT_SECONDS) return Number(value);
  throw new InvalidArgumentError(`It must be a number of seconds, up to ${MAX_TIMEOUT_SECONDS}.`);
}

/** Parses `argv` and runs its command. Throws a usage error as an `ExitError` with a hint. */
export async function runCommand(argv: string[]): Promise<void> {
  try {
    await program.parseAsync(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    const isUnquoted =
      /excessArguments|unknownOption/.test(error.code) && /^(?:ask|run|show)$/.test(argv[0]!);
    const hint = isUnquoted ? "Give the command as one quoted argument." : "See plainsight --help.";
    throw new ExitError(EXIT_USAGE, `${error.message.replace(/^error: /, "")}\n${hint}`);
  }
}
