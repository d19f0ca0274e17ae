import * as z from "zod/mini";
import type { ApprovalRequest } from "../../protocol/request.ts";
import { parsePatch } from "../codex/apply-patch.ts";
import { createCodeParser, createShellParser } from "../tools/commands.ts";
import { createEditParser } from "../tools/edits.ts";
import { describeCall, isAbsolutePath, type ToolCallParser, type ToolInput } from "../tools/tool-call.ts";

export interface CallLocation {
  /** The directory that the call's `workdir` or path is relative to. */
  directory?: string;
  /** Where Hermes runs commands and edits: `local`, `ssh`, `docker` and so on. */
  backend?: string;
}

interface RawCall {
  tool: string;
  args: ToolInput;
}

const parseReplaceCall = createEditParser(
  {
    mode: z.optional(z.literal("replace")),
    path: z.string(),
    old_string: z.string(),
    new_string: z.string(),
    replace_all: z.optional(z.boolean()),
  },
  ({ path, old_string: before, new_string: after, replace_all: replaceAll }) => [
    { action: "replace", path, before, after, replaceAll },
  ],
);
const parseMultiFileCall = createEditParser(
  { mode: z.literal("patch"), patch: z.string() },
  ({ patch }) => parsePatch(patch)?.changes,
);

export const TOOL_PARSERS: Record<string, ToolCallParser> = {
  terminal: createShellParser({ directoryArgument: "workdir", bashOnWindows: true }),
  execute_code: createCodeParser("code", "python"),
  write_file: createEditParser({ path: z.string(), content: z.string() }, ({ path, content }) => [
    { action: "write", path, content },
  ]),
  patch: (input, cwd) => parseReplaceCall(input, cwd) ?? parseMultiFileCall(input, cwd),
};
/** Lists `workdir` as an argument, for a card that has no directory. */
const TOOL_PARSERS_WITHOUT_DIRECTORY = {
  ...TOOL_PARSERS,
  terminal: createShellParser({ bashOnWindows: true }),
};

function isAbsolutePathString(path: unknown): path is string {
  return typeof path === "string" && isAbsolutePath(path);
}

/** Returns the local directory against which the call's `workdir` or path resolves, or `undefined` if it is unknown. */
function getBaseDirectory({ tool, args }: RawCall, { directory, backend }: CallLocation): string | undefined {
  if (backend !== "local" || !["terminal", "write_file", "patch"].includes(tool)) return undefined;
  const workdir = tool === "terminal" ? (args.workdir ?? "") : "";
  if (isAbsolutePathString(workdir)) return workdir;
  // The shell resolves `~` and `-` from its own HOME and OLDPWD.
  if (typeof workdir !== "string" || /^(?:~|-$)/.test(workdir)) return undefined;
  return isAbsolutePathString(directory) ? directory : undefined;
}

export function describeToolCall(call: RawCall, location: CallLocation): ApprovalRequest {
  const cwd = getBaseDirectory(call, location);
  const parsers = cwd ? TOOL_PARSERS : TOOL_PARSERS_WITHOUT_DIRECTORY;
  return describeCall({ name: call.tool, input: call.args, cwd }, parsers);
}
