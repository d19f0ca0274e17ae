// Parses the `*** Begin Patch` format with the whitespace rules of Codex's own parser (codex-rs/apply-patch).
import type { FileChange } from "../../protocol/request.ts";
import { trimTrailingWhitespace, trimWhitespace } from "../../text/whitespace.ts";

const FILE_HEADER = /^\*\*\* (Add|Delete|Update) File: (.+)$/s;
const MOVE_HEADER = /^\*\*\* Move to: (.+)$/s;
const ENVIRONMENT_HEADER = "*** Environment ID:";
const HEREDOC_START = /^<<(?:EOF|'EOF'|"EOF")$/;
const HUNK_LINE = /^(?:[-+ ]|$)/;
const HUNK_MARKER = /^(?:@@(?: .*)?|\*\*\* End of File|)$/s;

export interface Patch {
  changes: FileChange[];
  /** The patch names an execution environment, which may be another machine. */
  hasEnvironment: boolean;
}

interface FileSection {
  operation: string;
  path: string;
  lines: string[];
}

/** Returns undefined unless every line of `text` is accounted for. */
export function parsePatch(text: string): Patch | undefined {
  const lines = getBodyLines(text);
  if (!lines) return undefined;
  const hasEnvironment = trimWhitespace(lines[0] ?? "").startsWith(ENVIRONMENT_HEADER);
  const sections: FileSection[] = [];
  for (const line of lines.slice(hasEnvironment ? 1 : 0)) {
    const section = sections.at(-1);
    // In an update, a leading space marks a context line, even one that looks like a header.
    const header = FILE_HEADER.exec(
      section?.operation === "Update" ? trimTrailingWhitespace(line) : trimWhitespace(line),
    );
    if (header) sections.push({ operation: header[1]!, path: header[2]!, lines: [] });
    else if (section) section.lines.push(line);
    else return undefined;
  }
  const changes = sections.map(toFileChange);
  return changes.every((change) => change !== undefined) ? { changes, hasEnvironment } : undefined;
}

/** Returns the lines between the begin and end markers. */
function getBodyLines(text: string): string[] | undefined {
  let lines = trimWhitespace(text).split(/\r?\n/);
  if (HEREDOC_START.test(lines[0]!) && lines.at(-1)!.endsWith("EOF")) lines = lines.slice(1, -1);
  const isDelimited =
    trimWhitespace(lines[0] ?? "") === "*** Begin Patch" && trimWhitespace(lines.at(-1)!) === "*** End Patch";
  // Codex splits the text into lines twice, and each pass removes one trailing CR.
  return isDelimited ? lines.slice(1, -1).map((line) => line.replace(/\r$/, "")) : undefined;
}

function toFileChange({ operation, path, lines }: FileSection): FileChange | undefined {
  if (operation === "Delete") return lines.length === 0 ? { action: "delete", path } : undefined;
  if (operation === "Add") {
    if (!lines.every((line) => line.startsWith("+"))) return undefined;
    return { action: "write", path, content: lines.map((line) => `${line.slice(1)}\n`).join("") };
  }
  const movedTo = MOVE_HEADER.exec(trimTrailingWhitespace(lines[0] ?? ""))?.[1];
  const hunkLines = lines.slice(movedTo === undefined ? 0 : 1);
  if (!hunkLines.every((line) => HUNK_LINE.test(line) || HUNK_MARKER.test(trimTrailingWhitespace(line))))
    return undefined;
  return { action: "patch", path, lines: hunkLines.join("\n"), movedTo };
}
