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
import { type FileDiff, readContent } from "./content.ts";
import type { AcpToolCall } from "./permission-request.ts";
import { unwrapShellCommand } from "./shell-wrapper.ts";

export interface DescribedCall {
  request: ApprovalRequest;
  /** It is known only from the agent's own rendering. */
  isUnverified?: boolean;
}

export interface CallContext {
  cwd: string | undefined;
  /** What the editor's prompt would say about the call. */
  captions: string[];
  /** The agent reports each script as `SHELL -lc SCRIPT`. */
  wrapsCommands: boolean;
}

/** A command that cannot affect how the next line is parsed, or where that runs. */
const SELF_CONTAINED_PATTERN = /^(?!.*\b(?:cd|pushd)\b)(?:[^'"\\`#<$(]|'[^']*'|"[^"\\`$]*")*(?<![|&\s])$/s;
const MAX_JOINED_COMMAND_LENGTH = 4096;
/** How Gemini CLI, which sends no `rawInput`, names a command's directory. */
const DIRECTORY_NOTE_PATTERN = /^\[in ([^\]\n]+)\]/;
/** How Cline, which sends no `name`, starts a title. */
const TITLE_NAME_PATTERN = /^[a-z][a-z\d-]*_[\w-]+(?=: |$)/;
const EDIT_KINDS = new Set<string | undefined>(["edit", "delete", "move"]);
/** The arguments that name an edit's file. AIR gets these without the text. */
const PATH_ARGUMENTS = ["file_path", "notebook_path", "path"];
export const DIRECTORY_ARGUMENTS = ["cwd", "workdir", "dir_path", "directory"];

const parseShellCall: ToolCallParser = (input, cwd) => {
  const directoryArgument = DIRECTORY_ARGUMENTS.find((name) => name in input);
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

/** With a `problem`, a card would show less than `call` holds, and `described` is at most the part that was read. */
export function describeToolCall(
  call: AcpToolCall,
  { cwd, captions, wrapsCommands }: CallContext,
): { described?: DescribedCall; problem?: string } {
  const { kind, rawInput = {}, content = [] } = call;
  const locations = (call.locations ?? []).map(({ path }) => resolvePath(cwd, path));
  const { notes, diffs, problem: contentProblem } = readContent(content, locations);
  const wrapper = wrapsCommands ? unwrapShellCommand(rawInput.command) : undefined;
  const input = wrapper ? { ...rawInput, command: wrapper.script } : rawInput;
  // For AIR, Codex gives a command that only reads the kind `read` or `search`.
  const isCommand = kind === "execute" || (wrapsCommands && "command" in input);
  const isEdit = EDIT_KINDS.has(kind) || getToolName(call) === "apply_patch";
  const described =
    (isCommand ? describeCommand(call, input, notes.join("\n"), cwd) : undefined) ??
    (isEdit ? describeEdit(input, diffs, locations, cwd) : undefined) ??
    describeTool(call, rawInput, cwd);
  if (!described) return { problem: contentProblem ?? "toolCall: expected its arguments or a complete diff" };
  const { request } = described;
  const shellNote = wrapper && !wrapper.shell.endsWith("bash") ? `Runs in ${wrapper.shell}.` : "";
  const paragraphs = [request.description ?? "", ...notes, ...captions, shellNote].map((text) => text.trim());
  request.description = [...new Set(paragraphs.filter(Boolean))].join("\n") || undefined;
  return { described, problem: contentProblem ?? findOmission(call, request, diffs) };
}

/** Describes a change of `call` that `request` does not show, if there is one. */
function findOmission(
  { kind, rawInput = {} }: AcpToolCall,
  { subject, cwd }: ApprovalRequest,
  diffs: FileDiff[],
): string | undefined {
  const changes = subject.kind === "edit" ? subject.changes : [];
  const shownPaths = new Set(changes.flatMap(listChangedPaths).map((path) => resolvePath(cwd, path)));
  if (diffs.some(({ paths }) => paths.some((path) => !shownPaths.has(resolvePath(cwd, path)))))
    return "content: expected each diff to hold its change, and to agree with the call";
  const hasText = Object.entries(rawInput).some(
    ([name, value]) => !PATH_ARGUMENTS.includes(name) && typeof value !== "boolean",
  );
  return kind === "edit" && subject.kind !== "edit" && !hasText
    ? "toolCall: expected the text of the edit"
    : undefined;
}

export function listChangedPaths(change: FileChange): string[] {
  return change.action === "patch" && change.movedTo !== undefined
    ? [change.path, change.movedTo]
    : [change.path];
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
  input: ToolInput,
  diffs: FileDiff[],
  locations: string[],
  cwd: string | undefined,
): DescribedCall | undefined {
  for (const parser of EDIT_PARSERS) {
    const request = parseWith(parser, input, cwd);
    if (request) return { request };
  }
  const changes = diffs.flatMap(({ change }) => change ?? []);
  if (changes.length === 0 || changes.length < diffs.length) return undefined;
  const { replace_all: replaceAll, ...otherInput } = input;
  for (const change of changes) if (change.action === "replace" && replaceAll) change.replaceAll = true;
  const shownPaths = new Set(diffs.flatMap(({ paths }) => paths.map((path) => resolvePath(cwd, path))));
  const otherPaths = [...new Set(locations)].filter((path) => !shownPaths.has(path));
  const args = Object.entries(otherInput).filter(
    ([name, value]) =>
      !(
        PATH_ARGUMENTS.includes(name) &&
        typeof value === "string" &&
        shownPaths.has(resolvePath(cwd, value))
      ),
  );
  if (otherPaths.length > 0) args.push(["other files", otherPaths]);
  return {
    request: {
      subject: { kind: "edit", changes },
      cwd,
      ...(args.length > 0 && { arguments: Object.fromEntries(args) }),
    },
    isUnverified: otherPaths.length > 0,
  };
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
