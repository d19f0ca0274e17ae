import { structuredPatch } from "diff";
import type { ConfigFileChange } from "../../agents/types.ts";
import { redactText } from "../../display/redact.ts";
import { normalizeFileText } from "../../text/file-text.ts";
import { formatSafeLine, applyStyle } from "./layout.ts";

/** A hook's command, which a settings file may repeat for several events. */
const COMMAND_LINE = /^([+-]\s*"command": ).{200,}/;

/** Redacts the whole text, since a secret may span lines. A BOM and CRLF are normalized, not escaped. */
function redactFileText(text = ""): string {
  return redactText(normalizeFileText(text));
}

export function printChange({ path, before, after }: ConfigFileChange): void {
  const verb = before === undefined ? "Create" : after === undefined ? "Delete" : "Change";
  console.log(`\n${applyStyle("bold", `${verb} ${formatSafeLine(path)}`)}`);
  const { hunks } = structuredPatch("", "", redactFileText(before), redactFileText(after), "", "", {
    context: 2,
  });
  let lastCommand: string | undefined;
  for (const { newStart, lines } of hunks) {
    if (newStart > 1) console.log(applyStyle("dim", `@@ line ${newStart}`));
    for (const line of lines) {
      const displayedLine = line === lastCommand ? line.replace(COMMAND_LINE, "$1⟨the same as above⟩") : line;
      if (COMMAND_LINE.test(line)) lastCommand = line;
      if (line.startsWith("+")) console.log(applyStyle("green", displayedLine));
      else if (line.startsWith("-")) console.log(applyStyle("red", displayedLine));
      else if (line.startsWith(" ")) console.log(line);
    }
  }
}
