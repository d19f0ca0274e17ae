import type { DisplayText } from "../../display/display-text.ts";
import { redactLine, redactText } from "../../display/redact.ts";
import type { ToolCall } from "../tools/tool-call.ts";

/** Bounds the sanitizer's time on the main thread, and the page count. */
const MAX_PROMPT_LENGTH = 16_384;
/** At most 12 rows of 76 characters, since Pi's dialog does not scroll. */
const PAGE_PATTERN = /(?:[^\n]{1,76}\n?|\n){1,12}/gu;

export interface TerminalPrompt {
  action: "confirm";
  toolName: DisplayText;
  /** The whole call, in order. Empty if it exceeds `MAX_PROMPT_LENGTH`, and then the extension blocks it. */
  pages: DisplayText[];
}

/** Builds the dialog that the extension shows for a call that was handed back. */
export function buildTerminalPrompt({ name, input }: ToolCall): TerminalPrompt {
  const { command } = input;
  const isPlainCommand = name === "bash" && typeof command === "string" && Object.keys(input).length === 1;
  const text = isPlainCommand ? command : JSON.stringify(input, undefined, 2);
  const pages = text.length > MAX_PROMPT_LENGTH ? [] : (redactText(text).match(PAGE_PATTERN) ?? []);
  return { action: "confirm", toolName: redactLine(name), pages: pages as DisplayText[] };
}
