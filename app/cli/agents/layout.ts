import { homedir } from "node:os";
import { sep } from "node:path";
import { styleText } from "node:util";
import wrapAnsi from "wrap-ansi";
import type { DisplayText } from "../../display/display-text.ts";
import { redactLine } from "../../display/redact.ts";

const MIN_WRAP_WIDTH = 20;

export type Style = "bold" | "dim" | "green" | "red" | "yellow";

export function applyStyle(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

/** Returns `text` as one line of display text, with the home directory as `~`. */
export function formatSafeLine(text: string): DisplayText {
  const home = homedir() + sep;
  return redactLine(text.startsWith(home) ? `~${sep}${text.slice(home.length)}` : text);
}

/** Wraps `text` at spaces with a hanging `indent`. Output that is not a terminal is never wrapped. */
export function wrapParagraph(prefix: string, text: string, indent = prefix.length): string {
  const width = (process.stdout.columns || Infinity) - indent - 1;
  if (!Number.isFinite(width) || width < MIN_WRAP_WIDTH) return prefix + text;
  return prefix + wrapAnsi(text, width).replaceAll("\n", `\n${" ".repeat(indent)}`);
}

export function printList(heading: string, items: string[]): void {
  if (items.length === 0) return;
  console.log(`\n${applyStyle("bold", heading)}`);
  for (const item of items) console.log(wrapParagraph("  - ", formatSafeLine(item)));
}
