import type { ApprovalBody } from "../protocol/socket-api.ts";
import { requestApproval } from "./client.ts";
import { EXIT_DENIED, ExitError, EXIT_NO_ANSWER, EXIT_USAGE } from "./exit.ts";
import { readCommand } from "./input.ts";
import { isTerminalOutput, writeOnlyOutput } from "./output.ts";

export interface AskOptions extends Pick<ApprovalBody, "agent" | "session" | "description" | "language"> {
  /** In seconds. */
  timeout?: number;
  tty?: boolean;
}

export async function runAskCommand(argument: string | undefined, options: AskOptions): Promise<void> {
  const command = await readCommand(argument);
  await obtainApproval(command, options);
  if (!isTerminalOutput()) return writeOnlyOutput(command);
  const { printDisplay } = await import("./show.ts");
  await printDisplay(command, options.language);
}

/** Returns only if the command is allowed. */
export async function obtainApproval(
  command: Buffer,
  { timeout, tty, ...labels }: AskOptions,
): Promise<void> {
  if (!/[^ \t\n]/.test(command.toString("latin1"))) throw new ExitError(EXIT_USAGE, "The command is empty.");
  const context = { ...labels, cwd: process.cwd(), timeoutMs: timeout && Math.ceil(timeout * 1000) };
  const { decision, by, reason } = tty
    ? await (await import("./terminal/prompt.ts")).promptOnTerminal(command, context)
    : await requestApproval({ ...context, commandBase64: command.toString("base64") });
  if (decision === "allow") return;
  if (decision === "deny" && by === "user")
    throw new ExitError(EXIT_DENIED, reason ? `Denied: ${reason}` : "Denied.");
  if (decision === "deny" && by === "rule") throw new ExitError(EXIT_DENIED, reason ?? "Denied by a rule.");
  throw new ExitError(EXIT_NO_ANSWER, `Not allowed: ${reason ?? "nobody answered."}`);
}
