// Translates the tool call of an ACP permission request. Agents agree on little beyond its `kind`.
import * as z from "zod/mini";
import type { ApprovalRequest, FileChange } from "../../protocol/request.ts";
import { parsePatch } from "../codex/apply-patch.ts";
import { createShellParser } from "../tools/commands.ts";
import {
  createEditParser,
  parseMultiReplaceCall,
  parseNotebookCall,
  parseReplaceCall,
  parseWriteCall,
} from "../tools/edits.ts";
import { describeCall, resolvePath, type ToolCallParser, type ToolInput } from "../tools/tool-call.ts";
import { isRecord } from "../values.ts";

const diffSchema = z.object({
  type: z.literal("diff"),
  path: z.string(),
  oldText: z.nullish(z.string()),
  newText: z.string(),
  _meta: z.nullish(z.object({ kind: z.optional(z.unknown()) })),
});
const textSchema = z.object({ content: z.object({ text: z.string() }) });

export const toolCallSchema = z.object({
  name: z.optional(z.string()),
  kind: z.optional(z.string()),
  title: z.optional(z.string()),
  rawInput: z.optional(z.unknown()),
  content: z.optional(z.array(z.unknown())),
  locations: z.optional(z.array(z.object({ path: z.string() }))),
});
type AcpToolCall = z.infer<typeof toolCallSchema>;

export interface DescribedCall {
  request: ApprovalRequest;
  /** It is known only from the agent's own rendering. */
  isUnverified?: boolean;
}

/** A command that cannot affect how the next line is parsed, or where that runs. */
const SELF_CONTAINED_PATTERN = /^(?!.*\b(?:cd|pushd)\b)(?:[^'"\\`#<$(]|'[^']*'|"[^"\\`$]*")*(?<![|&\s])$/s;
const MAX_JOINED_COMMAND_LENGTH = 4096;
/** How Gemini CLI, which sends no `rawInput`, names a command's directory. */
const DIRECTORY_NOTE_PATTERN = /^\[in ([^\]\n]+)\]/;
/** How Cline, which sends no `name`, starts a title. */
const TITLE_NAME_PATTERN = /^[a-z][a-z\d-]*_[\w-]+(?=: |$)/;
const EDIT_KINDS = new Set<string | undefined>(["edit", "delete", "move"]);

const parseShellCall: ToolCallParser = (input, cwd) => {
  const directoryArgument = ["cwd", "workdir", "dir_path", "directory"].find((name) => name in input);
  return createShellParser({ directoryArgument })(input, cwd);
};
const EDIT_PARSERS: ToolCallParser[] = [
  parseMultiReplaceCall,
  parseReplaceCall,
  parseWriteCall,
  parseNotebookCall,
  createEditParser({ input: z.string() }, ({ input }) => parsePatch(input)?.changes),
  createEditParser(
    {
      path: z.string(),
      old_text: z.nullish(z.string()),
      new_text: z.string(),
      insert_line: z.nullish(z.never()),
    },
    ({ path, old_text: before, new_text: after }) => [
      before ? { action: "replace", path, before, after } : { action: "write", path, content: after },
    ],
  ),
];

/** Returns undefined if `call` says too little to be judged. */
export function describeToolCall(call: AcpToolCall, cwd: string | undefined): DescribedCall | undefined {
  const { kind, rawInput = {}, content = [] } = call;
  if (!isRecord(rawInput)) return undefined;
  const notes = content.flatMap((item) => textSchema.safeParse(item).data?.content.text ?? []).join("\n");
  const isEdit = EDIT_KINDS.has(kind) || getToolName(call) === "apply_patch";
  const described =
    (kind === "execute" ? describeCommand(call, rawInput, notes, cwd) : undefined) ??
    (isEdit ? describeEdit(call, rawInput, cwd) : undefined) ??
    describeTool(call, rawInput, cwd);
  if (described && notes) described.request.description ??= notes;
  return described;
}

function getToolName({ name, title = "" }: AcpToolCall): string | undefined {
  return name ?? TITLE_NAME_PATTERN.exec(title)?.[0];
}

function parseWith(
  parser: ToolCallParser,
  input: ToolInput,
  cwd: string | undefined,
): ApprovalRequest | undefined {
  const request = describeCall({ name: "call", input, cwd }, { call: parser });
  return request.subject.kind === "tool" ? undefined : request;
}

function describeCommand(
  { title, name }: AcpToolCall,
  input: ToolInput,
  notes: string,
  cwd: string | undefined,
): DescribedCall | undefined {
  const { commands, ...otherInput } = input;
  if (
    Array.isArray(commands) &&
    commands.every((command) => typeof command === "string") &&
    !("command" in input)
  ) {
    // Each runs in a shell of its own.
    const request = parseWith(parseShellCall, { ...otherInput, command: commands.join("\n") }, cwd);
    const isSeparable = (command: string): boolean =>
      command.length <= MAX_JOINED_COMMAND_LENGTH && SELF_CONTAINED_PATTERN.test(command);
    return request && { request, isUnverified: commands.length > 1 && !commands.every(isSeparable) };
  }
  if (Object.keys(input).length > 0) {
    const request = name === "PowerShell" ? undefined : parseWith(parseShellCall, input, cwd);
    return request && { request };
  }
  const directory = DIRECTORY_NOTE_PATTERN.exec(notes)?.[1];
  const request = title ? parseWith(parseShellCall, { command: title, directory }, cwd) : undefined;
  return request && { request, isUnverified: true };
}

function describeEdit(
  { content = [], locations = [] }: AcpToolCall,
  input: ToolInput,
  cwd: string | undefined,
): DescribedCall | undefined {
  for (const parser of EDIT_PARSERS) {
    const request = parseWith(parser, input, cwd);
    if (request) return { request };
  }
  const diffs = content.flatMap((item) => diffSchema.safeParse(item).data ?? []);
  const hasUnknownContent =
    diffs.length + content.filter((item) => textSchema.safeParse(item).success).length < content.length;
  if (diffs.length === 0 || hasUnknownContent) return undefined;
  const paths = locations.map(({ path }) => resolvePath(cwd, path));
  const otherPaths = new Set(paths);
  for (const { path } of diffs) otherPaths.delete(resolvePath(cwd, path));
  const changes = diffs.map(({ path, oldText, newText, _meta: meta }): FileChange => {
    if (meta?.kind === "delete") return { action: "delete", path };
    if (!oldText) return { action: "write", path, content: newText };
    // Codex gives a moved file's diff under its new path, and lists the old path just before that.
    const source = meta?.kind === "update" ? paths[paths.indexOf(path) - 1] : undefined;
    if (source === undefined || !otherPaths.delete(source))
      return { action: "replace", path, before: oldText, after: newText };
    return {
      action: "patch",
      path: source,
      movedTo: path,
      lines: `${prefixLines("-", oldText)}${prefixLines("+", newText)}`,
    };
  });
  const unexplainedPaths = [...otherPaths];
  const args = { ...input, ...(unexplainedPaths.length > 0 && { "other files": unexplainedPaths }) };
  return {
    request: {
      subject: { kind: "edit", changes },
      cwd,
      ...(Object.keys(args).length > 0 && { arguments: args }),
    },
    isUnverified: unexplainedPaths.length > 0,
  };
}

function prefixLines(sign: string, text: string): string {
  return text.replaceAll(/[^\n]*\n|[^\n]+$/g, (line) => `${sign}${line.replace(/\n?$/, "\n")}`);
}

function describeTool(
  { name, title, rawInput }: AcpToolCall,
  input: ToolInput,
  cwd: string | undefined,
): DescribedCall | undefined {
  const { server, tool, arguments: mcpArguments, ...otherInput } = input;
  const isMcpCall = typeof server === "string" && typeof tool === "string" && isRecord(mcpArguments);
  if (isMcpCall && name === undefined && Object.keys(otherInput).length === 0)
    return { request: describeCall({ name: `mcp__${server}__${tool}`, input: mcpArguments, cwd }, {}) };
  // Without its arguments, a card would show less than the editor might.
  const knownName = getToolName({ name, title });
  const toolName = knownName ?? title;
  if (rawInput === undefined || !toolName) return undefined;
  return { request: describeCall({ name: toolName, input, cwd }, {}), isUnverified: knownName === undefined };
}
