import type { DisplayText } from "../display/display-text.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { escapeLineBreaks, sanitizeText } from "../display/sanitize.ts";
import { redactForStorage } from "../inspect/storage.ts";

const MAX_NAME_LENGTH = 48;
const MAX_EXCERPT_LENGTH = 400;
const MAX_EXCERPT_INPUT_LENGTH = 4000;
/** `cd DIRECTORY &&`, where `DIRECTORY` is one literal word whose display has no escape or marker. */
const LEADING_CD_PATTERN = /^cd +(?:[\w@%+=:,./~-]+|'[^'\\⟨\n]*'|"[^"$`\\⟨\n]*") *&&[ \n]*(?=\S)/;

/** Returns `text` on one line, at the storage level. */
export function formatLabel(text: string, limit = MAX_NAME_LENGTH): DisplayText {
  return truncateDisplayText(escapeLineBreaks(redactForStorage(text)), limit);
}

export function formatDirectoryName(directory: string): DisplayText {
  return formatLabel(directory.split(/[\\/]/).findLast(Boolean) ?? directory);
}

/** Returns the start of `prose` on one line, at the storage level. */
export function formatExcerpt(prose: string): DisplayText {
  const isLong = prose.length > MAX_EXCERPT_INPUT_LENGTH;
  // A secret that the limit splits may not be recognized, so the last word is dropped.
  const head = isLong ? prose.slice(0, prose.lastIndexOf(" ", MAX_EXCERPT_INPUT_LENGTH) + 1) : prose;
  const display = redactForStorage(head.replaceAll(/[ \t\r]+/g, " ").trim()).replaceAll(/[ \n]+/g, " ");
  const excerpt = truncateDisplayText(display as DisplayText, MAX_EXCERPT_LENGTH);
  return (isLong || excerpt !== display ? excerpt.replace(/(?:⟨\+[^⟨]*⟩)?$/, "…") : excerpt) as DisplayText;
}

/** Returns the start of `prose` with its line breaks, at the storage level. */
export function formatMessage(prose: string): DisplayText {
  const isLong = prose.length > MAX_EXCERPT_INPUT_LENGTH;
  const head = prose.slice(0, MAX_EXCERPT_INPUT_LENGTH);
  // As in an excerpt, the last word is dropped. Only an ASCII one can be a secret, and not every script has spaces.
  let end = head.length;
  if (isLong) while (end > 0 && /[!-~\ud800-\udbff]/.test(head[end - 1]!)) end--;
  const display = redactForStorage(head.slice(0, end).replaceAll("\r\n", "\n").trim());
  return (isLong ? `${display}…` : display) as DisplayText;
}

/** Returns the permission bits `mode` in octal. */
export function formatFileMode(mode: number): DisplayText {
  return sanitizeText(mode.toString(8).padStart(3, "0"));
}

/** Replaces the directory of a leading `cd DIRECTORY &&` in the display of a shell command with an ellipsis. */
export function skipLeadingCd(command: DisplayText): DisplayText {
  return command.replace(LEADING_CD_PATTERN, "cd … && ") as DisplayText;
}
