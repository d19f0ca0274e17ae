// Claude Code does not apply every change literally. These rules were observed in version 2.1.358.
import type { FileChange } from "../../protocol/request.ts";
import { BYTE_ORDER_MARK, detectLineEnding } from "./line-endings.ts";

/** Returns the change that has, when applied literally to `text`, the effect that `change` has in Claude Code. */
export function adjustForClaudeCode(text: string, change: FileChange): FileChange {
  if (change.action === "write") {
    const keepsMark = text.startsWith(BYTE_ORDER_MARK) && !change.content.startsWith(BYTE_ORDER_MARK);
    return keepsMark ? { ...change, content: BYTE_ORDER_MARK + change.content } : change;
  }
  if (change.action !== "replace" || change.before === "") return change;
  const lfText = detectLineEnding(text) === "LF" ? text : text.replaceAll("\r\n", "\n");
  let { before, after } = change;
  // Straight quotes match typographic ones, whose style the new text then gets.
  const index = lfText.includes(before) ? -1 : straightenQuotes(lfText).indexOf(straightenQuotes(before));
  if (index >= 0) {
    before = lfText.slice(index, index + before.length);
    if (/[“”]/.test(before)) after = after.replaceAll(/(?<=^|[\s([{])"/g, "“").replaceAll('"', "”");
    if (/[‘’]/.test(before)) after = after.replaceAll(/(?<=^|[\s([{])'/g, "‘").replaceAll("'", "’");
  }
  // A deletion takes the following line break with it, even if that joins two lines.
  const isUnambiguous = change.replaceAll || lfText.indexOf(before) === lfText.lastIndexOf(before);
  if (after === "" && isUnambiguous && !before.endsWith("\n") && lfText.includes(`${before}\n`))
    before += "\n";
  return { ...change, before, after };
}

export function straightenQuotes(text: string): string {
  return text.replaceAll(/[‘’]/g, "'").replaceAll(/[“”]/g, '"');
}
