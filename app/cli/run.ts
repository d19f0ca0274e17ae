import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import { type AskOptions, obtainApproval } from "./ask.ts";
import { getChildEnvironment } from "./child-environment.ts";
import { ExitError, EXIT_NOT_RUN, EXIT_USAGE } from "./exit.ts";
import { readCommand } from "./input.ts";

export async function runInBashCommand(command: string, options: AskOptions): Promise<void> {
  const commandBytes = await readCommand(command);
  await obtainApproval(commandBytes, options).catch((error: Error) => {
    throw error instanceof ExitError && error.status === EXIT_USAGE
      ? error
      : new ExitError(EXIT_NOT_RUN, error.message);
  });

  const bash = spawn("bash", ["-c", "--", command], { stdio: "inherit", env: getChildEnvironment() });
  for (const signal of ["SIGTERM", "SIGHUP"] as const) process.on(signal, () => bash.kill(signal));
  // A terminal sends SIGINT to bash too, which determines the exit status.
  process.on("SIGINT", () => {
    if (!process.stdin.isTTY) bash.kill("SIGINT");
  });
  const [status, signal] = (await once(bash, "exit").catch((error: Error) => {
    throw new ExitError(EXIT_NOT_RUN, `bash could not be started: ${error.message}`);
  })) as [number | null, NodeJS.Signals];
  process.exitCode = status ?? 128 + constants.signals[signal];
}
