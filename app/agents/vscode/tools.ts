import * as z from "zod/mini";
import type { FileChange } from "../../protocol/request.ts";
import { parsePatch } from "../codex/apply-patch.ts";
import { createShellParser } from "../tools/commands.ts";
import { createEditParser } from "../tools/edits.ts";
import type { ToolCallParser } from "../tools/tool-call.ts";

const replacementShape = { filePath: z.string(), oldString: z.string(), newString: z.string() };
const replacementSchema = z.object(replacementShape);

function toReplaceChange({ filePath, oldString, newString }: z.infer<typeof replacementSchema>): FileChange {
  return { action: "replace", path: filePath, before: oldString, after: newString };
}

const parseShellCall = createShellParser();

const parseTerminalCall: ToolCallParser = (input, cwd) => {
  const parsedCall = parseShellCall(input, cwd);
  return parsedCall && input.requestUnsandboxedExecution === true
    ? { ...parsedCall, sandboxExit: {} }
    : parsedCall;
};

export const TOOL_PARSERS: Record<string, ToolCallParser> = {
  run_in_terminal: parseTerminalCall,
  // The name in the examples of VS Code's documentation.
  runTerminalCommand: parseTerminalCall,
  create_file: createEditParser(
    { filePath: z.string(), content: z.optional(z.string()) },
    ({ filePath, content = "" }) => [{ action: "write", path: filePath, content }],
  ),
  replace_string_in_file: createEditParser(replacementShape, (input) => [toReplaceChange(input)]),
  multi_replace_string_in_file: createEditParser(
    { replacements: z.array(replacementSchema) },
    ({ replacements }) => replacements.map(toReplaceChange),
  ),
  apply_patch: createEditParser({ input: z.string() }, ({ input }) => parsePatch(input)?.changes),
};

/** Tools that write, and whose arguments do not determine a diff. They are screened by their arguments. */
export const OTHER_WRITING_TOOLS = [
  "insert_edit_into_file",
  "edit_notebook_file",
  "create_directory",
  "create_and_run_task",
  "createFile",
  "editFiles",
];
