import { buffer } from "node:stream/consumers";
import { NOTIFY_TIMEOUT_SECONDS } from "../../agents/hook-command.ts";
import { isConnectionError, postToSocket } from "../client.ts";
import { writeOutput } from "../output.ts";

/** The hook on Windows, where curl cannot open the app's pipe. It prints a whole answer or nothing. */
export async function runHookCommand(
  route: string,
  { socket, brief }: { socket: string; brief?: boolean },
): Promise<void> {
  if (brief) setTimeout(() => process.exit(0), NOTIFY_TIMEOUT_SECONDS * 1000).unref();
  try {
    const { status, body } = await postToSocket(socket, `/v1/hooks/${route}`, await buffer(process.stdin));
    if (status === 200) writeOutput(body);
  } catch (error) {
    // No output hands the decision back to the agent, whereas some exit statuses would block its call.
    if (!isConnectionError(error))
      process.stderr.write(`plainsight: internal error: ${(error as Error).name}\n`);
  }
}
