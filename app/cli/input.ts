import { MAX_TEXT_BYTES, TOO_LARGE_MESSAGE } from "../protocol/limits.ts";
import { ExitError, EXIT_USAGE } from "./exit.ts";

/** The exact bytes of a command: its argument, or without one, standard input. */
export async function readCommand(argument: string | undefined): Promise<Buffer> {
  if (argument === undefined) return readStandardInput(MAX_TEXT_BYTES, TOO_LARGE_MESSAGE);
  // Node has already replaced any invalid byte, and the original cannot be told from a real U+FFFD.
  if (argument.includes("\ufffd")) {
    throw new ExitError(
      EXIT_USAGE,
      "The argument contains invalid UTF-8 or U+FFFD, so its exact bytes are not known. " +
        "Send it to `plainsight ask` or `plainsight show` on standard input.",
    );
  }
  return Buffer.from(argument);
}

export async function readStandardInput(maxBytes: number, tooLargeMessage: string): Promise<Buffer> {
  if (process.stdin.isTTY)
    throw new ExitError(EXIT_USAGE, "Give an argument, or pipe the text to standard input.");
  const chunks: Buffer[] = [];
  let byteCount = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    byteCount += chunk.length;
    if (byteCount > maxBytes) throw new ExitError(EXIT_USAGE, tooLargeMessage);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
