// Codex calls its hook before its auto review, with the same payload as for a prompt. Only the session's transcript
// tells the two apart: its settings may come from a flag, a profile or a command in the session.
import { constants } from "node:fs";
import { open, stat } from "node:fs/promises";
import { isAbsolute } from "node:path";
import * as z from "zod/mini";
import { isReadError } from "../../text/errors.ts";

const CHUNK_BYTES = 256 * 1024;
/** Each turn starts with its settings, so this bounds the output of one turn, and not that of the session. */
const MAX_SCANNED_BYTES = 64 * 1024 * 1024;
/** A longer line is not a settings record. */
const MAX_RECORD_BYTES = 1024 * 1024;
const LINE_FEED = 0x0a;
/** Inside a JSON string its quotes would be escaped, so a message or a command's output never contains this. */
const SETTINGS_MARKER = '"approval_policy"';

const settingsSchema = z.object({
  /** An object for the `granular` policy. */
  approval_policy: z.union([z.string(), z.object({})]),
  approvals_reviewer: z.nullish(z.string()),
});
type Settings = z.infer<typeof settingsSchema>;

const recordSchema = z.union([
  z.object({ type: z.literal("turn_context"), payload: settingsSchema }),
  z.object({
    type: z.literal("event_msg"),
    payload: z.object({ type: z.literal("thread_settings_applied"), thread_settings: settingsSchema }),
  }),
]);

/** Whether the latest settings in the transcript at `path` send requests to auto review. False if they cannot be read. */
export async function usesAutoReview(path: string, signal: AbortSignal): Promise<boolean> {
  if (!isAbsolute(path)) return false;
  try {
    for await (const line of readLinesInReverse(path, signal)) {
      const settings = parseSettings(line);
      if (settings) return isReviewedAutomatically(settings);
    }
  } catch (error) {
    if (!isReadError(error)) throw error;
  }
  return false;
}

function isReviewedAutomatically({
  approval_policy: policy,
  approvals_reviewer: reviewer,
}: Settings): boolean {
  // Under the policy `untrusted`, Codex prompts whichever reviewer is set.
  const isReviewable = policy === "on-request" || typeof policy === "object";
  return isReviewable && (reviewer === "auto_review" || reviewer === "guardian_subagent");
}

function parseSettings(line: Buffer): Settings | undefined {
  if (!line.includes(SETTINGS_MARKER)) return undefined;
  try {
    const record = recordSchema.safeParse(JSON.parse(line.toString())).data;
    return record?.type === "event_msg" ? record.payload.thread_settings : record?.payload;
  } catch (error) {
    // The last line may be partly written.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

/** Yields the lines of the regular file at `path`, last first. A line over `MAX_RECORD_BYTES` loses its end. */
async function* readLinesInReverse(path: string, signal: AbortSignal): AsyncGenerator<Buffer> {
  // Opening a device can have side effects, so the type is checked first.
  const stats = await stat(path);
  if (!stats.isFile()) return;
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    const firstOffset = Math.max(0, stats.size - MAX_SCANNED_BYTES);
    let remainder: Buffer = Buffer.alloc(0);
    for (let end = stats.size; end > firstOffset; end -= CHUNK_BYTES) {
      if (signal.aborted) return;
      const position = Math.max(firstOffset, end - CHUNK_BYTES);
      const chunk = Buffer.alloc(end - position);
      await file.read(chunk, 0, chunk.length, position);
      remainder = Buffer.concat([chunk, remainder.subarray(0, MAX_RECORD_BYTES)]);
      for (
        let index;
        (index = remainder.lastIndexOf(LINE_FEED)) >= 0;
        remainder = remainder.subarray(0, index)
      )
        yield remainder.subarray(index + 1);
    }
    if (firstOffset === 0) yield remainder;
  } finally {
    await file.close();
  }
}
