// The calls that the plugin sends from `tool.execute.before`, before OpenCode applies its permissions.
import * as z from "zod/mini";
import type { Outcome } from "../../protocol/request.ts";
import type { AdapterEvent } from "../agent-adapter.ts";
import { parsePatch } from "../codex/apply-patch.ts";
import { createShellParser } from "../tools/commands.ts";
import { createEditParser } from "../tools/edits.ts";
import { describeCall, toolInputSchema } from "../tools/tool-call.ts";
import { buildFinalScreenEvent, formatFinalAnswer, formatHeldAnswer } from "../watch-answers.ts";

const watchedCallSchema = z.object({
  type: z.literal("tool.execute.before"),
  sessionID: z.string(),
  parentID: z.optional(z.string()),
  callID: z.string(),
  directory: z.string(),
  tool: z.string(),
  args: toolInputSchema,
});

export const parseShellCall = createShellParser({ directoryArgument: "workdir" });

const TOOL_PARSERS = {
  bash: parseShellCall,
  write: createEditParser({ filePath: z.string(), content: z.string() }, ({ filePath, content }) => [
    { action: "write", path: filePath, content },
  ]),
  edit: createEditParser(
    {
      filePath: z.string(),
      oldString: z.string(),
      newString: z.string(),
      replaceAll: z.optional(z.boolean()),
    },
    // With an empty `oldString`, `newString` is the whole file.
    ({ filePath: path, oldString: before, newString: after, replaceAll }) => [
      before === ""
        ? { action: "write", path, content: after }
        : { action: "replace", path, before, after, replaceAll },
    ],
  ),
  apply_patch: createEditParser({ patchText: z.string() }, ({ patchText }) => parsePatch(patchText)?.changes),
};

/** After a person's `allow`, the plugin also grants the call's own permission requests. */
function formatAnswer(outcome: Outcome): unknown {
  return outcome.decision === "allow" ? formatHeldAnswer(outcome) : formatFinalAnswer(outcome);
}

export function parseWatchedCall(payload: unknown, query: URLSearchParams): AdapterEvent {
  const { sessionID, parentID, callID, directory, tool, args } = watchedCallSchema.parse(payload);
  const request = {
    ...describeCall({ name: tool, input: args, cwd: directory }, TOOL_PARSERS),
    session: sessionID,
    hook: { passBehavior: "denies", allowBehavior: "runs", parentSession: parentID, toolUseId: callID },
  } as const;
  return {
    ...buildFinalScreenEvent(tool, query, request, formatAnswer),
    // An MCP tool's name has no fixed prefix.
    ignoresFindings: !Object.hasOwn(TOOL_PARSERS, tool),
  };
}
