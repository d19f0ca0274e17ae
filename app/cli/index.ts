import "./polyfills.ts";
import { parseArgs } from "node:util";
import { hasErrorCode } from "../text/errors.ts";
import type { AskOptions } from "./ask.ts";
import { ExitError, EXIT_USAGE } from "./exit.ts";

const TEXT_OPTION = { type: "string" } as const;
const LABEL_OPTIONS = { agent: TEXT_OPTION, session: TEXT_OPTION, description: TEXT_OPTION };

/** Returns undefined if `args` is more than one command and `LABEL_OPTIONS`. Commander then parses or rejects it. */
function parseLabelledCommand(args: string[]): { command?: string; labels: AskOptions } | undefined {
  try {
    const { values, positionals } = parseArgs({ args, options: LABEL_OPTIONS, allowPositionals: true });
    return positionals.length <= 1 ? { command: positionals[0], labels: values } : undefined;
  } catch (error) {
    if (!hasErrorCode(error, "ERR_PARSE_ARGS_UNKNOWN_OPTION", "ERR_PARSE_ARGS_INVALID_OPTION_VALUE"))
      throw error;
    return undefined;
  }
}

async function main(argv: string[]): Promise<void> {
  const [name, ...args] = argv;
  if (name === undefined) return (await import("./start.ts")).startApp();
  // These run once for every command of a script, so their common forms skip loading commander.
  if (name === "show" && args.length <= 1 && !args[0]?.startsWith("-"))
    return (await import("./show.ts")).runShowCommand(args[0], {});
  const labelled = name === "ask" ? parseLabelledCommand(args) : undefined;
  if (labelled) return (await import("./ask.ts")).runAskCommand(labelled.command, labelled.labels);
  return (await import("./commands.ts")).runCommand(argv);
}

main(process.argv.slice(2)).catch(async (error: Error) => {
  const { redactText } = await import("../display/redact.ts");
  process.stderr.write(`plainsight: ${redactText(error.message)}\n`);
  process.exitCode = error instanceof ExitError ? error.status : EXIT_USAGE;
});
