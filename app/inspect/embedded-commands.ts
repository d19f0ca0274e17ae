// Finds the secret arguments of commands that a text only contains: a line of a file, or a part of a sentence.
import type { Replacement } from "../display/replacements.ts";
import { findDisplayMasks, findStorageMasks } from "../display/secrets/masks.ts";
import type { RedactionLevel } from "../display/secrets/values.ts";
import { SHELL_FORMAT } from "../languages/bash/shell-format.ts";
import { listSecretProgramOffsets, mayDeclareSecret } from "../programs/secret-arguments.ts";
import { type TextFormat, UNKNOWN_FORMAT } from "../text/text-format.ts";

const MAX_COMMAND_LENGTH = 4096;
/** Each mention costs a parse of the rest of its line. */
const MAX_MENTIONS_PER_LINE = 3;
const TEXT_COMMAND = /(?<![\w.-])(?:sed|perl|awk|echo|printf) /;
const CREDENTIAL_FILE_HINT =
  /\.env\b|\.(?:npm|net|pypi)rc|\.pgpass|\.my\.cnf|credentials|secrets?\.|\.tfvars/;
const CARET_ESCAPE = /\^(?:\r?\n|[&|<>()^])/g;
/** What precedes a command in a Dockerfile, a workflow, a Makefile, a JSON string or a call such as `system("…")`. */
const COMMAND_PREFIX = /^\s*(?:- )?(?:RUN |[\w:"-]+: *"?|[@$] ?|[^"'\n]{0,80}\(f?["'`])?/;

/** Returns the masks that the commands within `text` would have as shell scripts. */
export function findEmbeddedCommandMasks(source: string, format: TextFormat = UNKNOWN_FORMAT): Replacement[] {
  if (!mayDeclareSecret(source) && !mayEditCredentialFile(source)) return [];
  // The commands are parsed as bash, which would end a word or a command at a character that cmd's `^` escapes.
  const text = source.replaceAll(CARET_ESCAPE, (escape) =>
    (escape.endsWith("\n") ? " " : "_").repeat(escape.length),
  );
  const masks: Replacement[] = [];
  for (const { 0: line, index } of text.matchAll(/(?:\\\r?\n|[^\n])+/g)) {
    const prefix = COMMAND_PREFIX.exec(line)![0];
    const isWholeScript = format.shell && prefix === "" && line === source;
    if (line.length > MAX_COMMAND_LENGTH) continue;
    const isEdit = !format.shell && mayEditCredentialFile(line);
    if (!isEdit && !mayDeclareSecret(line)) continue;
    const end = /["'`]$/.test(prefix) ? line.lastIndexOf(prefix.at(-1)!) : line.length;
    const commandMasks = isWholeScript
      ? []
      : findCommandMasks(line, prefix.length, end, isEdit ? "storage" : "display");
    for (const mask of [...commandMasks, ...findMentionMasks(line, prefix.length, format)])
      masks.push({ ...mask, start: mask.start + index, end: mask.end + index });
  }
  return masks;
}

/**
 * Finds the masks of the commands that start after `offset`, in quotes or in the middle of a sentence. In a shell
 * script they must be within quotes, as the command of `schtasks /tr` or a line for `crontab` is.
 */
function findMentionMasks(line: string, offset: number, format: TextFormat): Replacement[] {
  const starts = listSecretProgramOffsets(line).filter(
    (start) => start > offset && /[\s"'`(]/.test(line[start - 1]!),
  );
  return starts.slice(0, MAX_MENTIONS_PER_LINE).flatMap((start) => {
    const quote = format.shell
      ? /["']/.exec(line.slice(0, start).replaceAll(/"[^"]*"|'[^']*'/g, ""))?.[0]
      : /["'`]/.exec(line[start - 1]!)?.[0];
    if (format.shell && !quote) return [];
    const end = quote ? line.indexOf(quote, start) : -1;
    if (end >= 0 && line[start - 1] === quote) return findCommandMasks(line, start, end);
    // An apostrophe in the rest of the sentence would open a string.
    const sentence = line.replaceAll(/(?<=[a-z])'(?=[a-z]{1,2} )/g, "_");
    // In `pass redis-cli -a when needed`, the argument is a word of the sentence.
    return findCommandMasks(sentence, start, end < 0 ? line.length : end).filter(
      (mask) => !isSentenceWord(line, mask),
    );
  });
}

/** Whether `mask` covers a plain word that is neither in a logon, attached to an option nor before a Windows switch. */
function isSentenceWord(line: string, { start, end }: Replacement): boolean {
  const isInLogon = line[end] === "@" || (line[start - 1] === "/" && end - start > 3);
  const precedesSwitch = /^ \/(?:add|domain|user:)/i.test(line.slice(end, end + 8));
  const isAttached = line[start - 2] === "-";
  return (
    /^[A-Za-z][a-z-]*[.,:]?$/.test(line.slice(start, end)) && !isAttached && !isInLogon && !precedesSwitch
  );
}

function mayEditCredentialFile(text: string): boolean {
  return CREDENTIAL_FILE_HINT.test(text) && TEXT_COMMAND.test(text);
}

function findCommandMasks(
  line: string,
  start: number,
  end: number,
  level: RedactionLevel = "display",
): Replacement[] {
  const command = line.slice(start, end);
  const context = { format: SHELL_FORMAT };
  const displayMasks = findDisplayMasks(command, [], context);
  const masks = level === "display" ? displayMasks : findStorageMasks(command, [], displayMasks, context);
  return masks.map((mask) => ({ ...mask, start: mask.start + start, end: mask.end + start }));
}
