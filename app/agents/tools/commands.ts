import type { Subject } from "../../protocol/request.ts";
import { quoteShellWord } from "../../text/quoting.ts";
import {
  isWindowsPath,
  type ParsedToolCall,
  resolvePath,
  type ToolCallParser,
  type ToolInput,
} from "./tool-call.ts";

interface ShellParserOptions {
  /** The argument that overrides the working directory of one call. */
  directoryArgument?: string;
  /** Whether the tool runs bash on Windows too. PowerShell and cmd must not be analyzed as bash. */
  bashOnWindows?: boolean;
}

function getCommandText(command: unknown): string | undefined {
  if (typeof command === "string") return command;
  if (Array.isArray(command) && command.length > 0 && command.every((word) => typeof word === "string"))
    return command.map(quoteShellWord).join(" ");
  return undefined;
}

/** Arguments with which agents run one call outside their sandbox, or with a wider one. */
const SANDBOX_ARGUMENTS = ["dangerouslyDisableSandbox", "sandbox_permissions", "additional_permissions"];
const SANDBOX_DEFAULTS: unknown[] = [undefined, null, false, "false", "use_default"];

function buildParsedCall(subject: Subject, key: string, input: ToolInput): ParsedToolCall {
  const { description } = input;
  const leavesSandbox = SANDBOX_ARGUMENTS.some((name) => !SANDBOX_DEFAULTS.includes(input[name]));
  return {
    subject,
    displayedKeys: [key],
    ...(typeof description === "string" && { description, displayedKeys: [key, "description"] }),
    ...(leavesSandbox && { sandboxExit: {} }),
  };
}

export function createShellParser({
  directoryArgument,
  bashOnWindows,
}: ShellParserOptions = {}): ToolCallParser {
  return (input, cwd) => {
    const text = getCommandText(input.command);
    if (text === undefined) return undefined;
    const subject: Subject =
      isWindowsPath(cwd) && !bashOnWindows
        ? { kind: "code", text, language: "Windows shell" }
        : { kind: "shell", text };
    const parsedCall = buildParsedCall(subject, "command", input);
    if (directoryArgument === undefined) return parsedCall;
    const directory = input[directoryArgument] ?? "";
    if (typeof directory !== "string") return undefined;
    return {
      ...parsedCall,
      displayedKeys: [...parsedCall.displayedKeys, directoryArgument],
      cwd: directory ? resolvePath(cwd, directory) : cwd,
    };
  };
}

export function createCodeParser(key: string, language: string): ToolCallParser {
  return (input) => {
    const text = input[key];
    return typeof text === "string"
      ? buildParsedCall({ kind: "code", text, language }, key, input)
      : undefined;
  };
}
