import * as z from "zod/mini";
import type { FileChange } from "../../protocol/request.ts";
import type { ParsedToolCall, ToolCallParser } from "./tool-call.ts";

/** Creates the parser of an editing tool. Its diff must show every argument that `shape` names. */
export function createEditParser<Shape extends z.core.$ZodShape>(
  shape: Shape,
  toChanges: (input: z.infer<z.ZodMiniObject<Shape>>) => FileChange[] | undefined,
): ToolCallParser {
  const schema = z.object(shape);
  return (input): ParsedToolCall | undefined => {
    const parsed = schema.safeParse(input);
    const changes = parsed.success ? toChanges(parsed.data) : undefined;
    return changes?.length
      ? { subject: { kind: "edit", changes }, displayedKeys: Object.keys(shape) }
      : undefined;
  };
}

export const parseWriteCall = createEditParser(
  { file_path: z.string(), content: z.string() },
  ({ file_path, content }) => [{ action: "write", path: file_path, content }],
);

const replacementShape = {
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.optional(z.boolean()),
};

function toReplaceChange(path: string, edit: z.infer<z.ZodMiniObject<typeof replacementShape>>): FileChange {
  return {
    action: "replace",
    path,
    before: edit.old_string,
    after: edit.new_string,
    replaceAll: edit.replace_all,
  };
}

export const parseReplaceCall = createEditParser({ file_path: z.string(), ...replacementShape }, (input) => [
  toReplaceChange(input.file_path, input),
]);

/** Strict, since an unknown key inside one edit could not be listed beside the diff. */
export const parseMultiReplaceCall = createEditParser(
  { file_path: z.string(), edits: z.array(z.strictObject(replacementShape)) },
  ({ file_path, edits }) => edits.map((edit) => toReplaceChange(file_path, edit)),
);

/** The cell and the mode stay in the listed arguments. A deletion adds no lines, so it has no diff. */
export const parseNotebookCall: ToolCallParser = (input, cwd) => {
  if (input.edit_mode === "delete") return undefined;
  const id = typeof input.cell_id === "string" ? input.cell_id : undefined;
  const cell = { id, isInserted: input.edit_mode === "insert" };
  const parseCall = createEditParser(
    { notebook_path: z.string(), new_source: z.string() },
    ({ notebook_path: path, new_source }) => [
      { action: "patch", path, lines: `+${new_source.replaceAll("\n", "\n+")}`, cell },
    ],
  );
  return parseCall(input, cwd);
};

/** A unified diff of one file, without the header lines that only repeat its path. */
export function parseUnifiedDiff(path: string, diff: string): FileChange & { action: "patch" } {
  const relativePath = path.replace(/^\//, "");
  const redundant = new Set([
    "",
    `Index: ${path}`,
    `--- ${path}`,
    `+++ ${path}`,
    `diff --git a/${relativePath} b/${relativePath}`,
    `--- a/${relativePath}`,
    `+++ b/${relativePath}`,
    "--- a/dev/null",
  ]);
  const lines = diff.replace(/\n$/, "").split("\n");
  const firstHunk = lines.findIndex((line) => line.startsWith("@@"));
  const isRedundantHeader = (line: string): boolean =>
    redundant.has(line) || /^(?:=+|index 0+\.\.0+(?: 100644)?)$/.test(line);
  return {
    action: "patch",
    path,
    isUnified: true,
    lines: lines.filter((line, index) => index >= firstHunk || !isRedundantHeader(line)).join("\n"),
  };
}
