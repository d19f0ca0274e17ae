// Decides whether a tool call could leave a persistent shell in another directory. In doubt, it could.
import { type Command, forEachChild, parse, type SyntaxNode, type Word, type WordPart } from "unbash";
import { isRecord } from "../../agents/values.ts";
import type { ToolCallUpdate } from "./json-rpc.ts";

/** Claude's tools that move its session, and its shell that is not bash. */
const RELOCATING_TOOLS = new Set<unknown>(["EnterWorktree", "ExitWorktree", "PowerShell"]);
/** Builtins and common shell functions that change the directory, or run code that the command does not show. */
const RELOCATING_COMMANDS = new Set(
  "cd chdir pushd popd source . eval trap alias fc enable shopt setopt emulate z zi j workon".split(" "),
);
/** These run the next word in the same shell. */
const COMMAND_PREFIXES = new Set(["builtin", "command", "time", "noglob", "nocorrect", "repeat"]);
/** With `autocd`, the name of a directory is a command. */
const DIRECTORY_NAME_PATTERN = /(?:^|\/)\.*$|^[-~][^/]*$/;
/** Bash 5.3 runs `${ COMMAND; }` in the same shell. */
const FUNCTION_SUBSTITUTION_PATTERN = /\$\{[\s|]/;

/** `cwd` is the directory in which the shell started. */
export function mayChangeDirectory(
  { name, kind, title, rawInput }: ToolCallUpdate,
  cwd: string | undefined,
): boolean {
  if (RELOCATING_TOOLS.has(name)) return true;
  const script =
    (isRecord(rawInput) ? rawInput.command : undefined) ?? (kind === "execute" ? title : undefined);
  if (typeof script !== "string") return false;
  try {
    const tree = parse(script);
    return (
      FUNCTION_SUBSTITUTION_PATTERN.test(script) || hasRelocatingCommand(tree, cwd) || !!tree.errors?.length
    );
  } catch (error) {
    // The script is nested too deeply.
    if (error instanceof RangeError) return true;
    throw error;
  }
}

function hasRelocatingCommand(node: SyntaxNode, cwd: string | undefined): boolean {
  if (node.type === "Command") return isRelocatingCommand(node, cwd);
  if (node.type === "Subshell" || node.type === "Word") return false;
  let isFound = false;
  forEachChild(node, (child) => {
    isFound ||= hasRelocatingCommand(child, cwd);
  });
  return isFound;
}

function isRelocatingCommand({ name, args }: Command, cwd: string | undefined): boolean {
  if (!name) return false;
  const words = [name, ...args].map((word) => (word.type === "Word" ? getLiteralValue(word) : undefined));
  if (COMMAND_PREFIXES.has(words[0] ?? ""))
    return words.some((word) => word === undefined || RELOCATING_COMMANDS.has(word));
  const [program, target] = words;
  if (program === undefined) return true;
  if (program === "cd" && words.length === 2 && target !== undefined) return target !== cwd && target !== ".";
  return RELOCATING_COMMANDS.has(program) || DIRECTORY_NAME_PATTERN.test(program);
}

/** Returns undefined if the shell would expand any part of `word`. */
function getLiteralValue(word: Word): string | undefined {
  return (word.parts ?? []).every(isLiteralPart) ? word.value : undefined;
}

function isLiteralPart(part: WordPart): boolean {
  if (part.type === "DoubleQuoted") return part.parts.every(isLiteralPart);
  return part.type === "Literal" || part.type === "SingleQuoted";
}
