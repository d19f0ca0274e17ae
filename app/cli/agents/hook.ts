import { buffer } from "node:stream/consumers";
import {
  getHoldRoute,
  HOLD_TIMEOUT_SECONDS,
  NOTIFY_TIMEOUT_SECONDS,
  SILENT_ANSWER,
} from "../../agents/hook-command.ts";
import { isConnectionError, postToSocket } from "../client.ts";
import { writeOutput } from "../output.ts";

interface HookOptions {
  socket: string;
  /** The timeout of the first request in seconds, or true for `NOTIFY_TIMEOUT_SECONDS`. */
  brief?: string | true;
  /** Selects the `HookMode` `hold`, with the names of the variables to send, if any. */
  hold?: string[] | true;
}

/** The hook on Windows, where curl cannot open the app's pipe. It prints a whole answer or nothing. */
export async function runHookCommand(route: string, { socket, brief, hold }: HookOptions): Promise<void> {
  const timeoutSeconds = brief === true ? NOTIFY_TIMEOUT_SECONDS : Number(brief);
  const timer = brief ? setTimeout(() => process.exit(0), timeoutSeconds * 1000).unref() : undefined;
  const payload = buffer(process.stdin);
  const answer = await postPayload(socket, route, payload);
  clearTimeout(timer);
  if (!answer || !hold) return writeOutput(answer);
  const variables = hold === true ? [] : hold;
  const query = variables.map((name) => `&${name}=${encodeURIComponent(process.env[name] ?? "")}`).join("");
  const signal = AbortSignal.timeout(HOLD_TIMEOUT_SECONDS * 1000);
  const lastAnswer = (await postPayload(socket, getHoldRoute(route) + query, payload, signal)) || answer;
  writeOutput(lastAnswer === JSON.stringify(SILENT_ANSWER) ? "" : lastAnswer);
}

/** Returns the app's answer, or an empty string after any failure. */
async function postPayload(
  socket: string,
  route: string,
  payload: Promise<Buffer>,
  signal?: AbortSignal,
): Promise<string> {
  try {
    const { status, body } = await postToSocket(socket, `/v1/hooks/${route}`, await payload, signal);
    return status === 200 ? body : "";
  } catch (error) {
    // No output hands the decision back to the agent, whereas some exit statuses would block its call.
    if (!isConnectionError(error))
      process.stderr.write(`plainsight: internal error: ${(error as Error).name}\n`);
    return "";
  }
}
