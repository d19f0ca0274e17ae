// Codex runs each script as `SHELL -lc SCRIPT`, and codex-acp sends those three words, quoted and joined.

/** The model can choose the shell, so one at any other path may be any program. */
const SHELL_PATTERN =
  /^(?:(?:\/usr|\/usr\/local|\/opt\/homebrew|\/run\/current-system\/sw)?\/bin\/)?(?:ba|z)?sh$/;
const WRAPPER_PATTERN = /^(\S+) (\S+) (.+)$/s;
/** A piece of a word in which a shell expands nothing: bare, single-quoted, double-quoted or one escaped character. */
const LITERAL_PIECE_PATTERN = /([\w@%+:,./=-]+)|'([^']*)'|"((?:[^"\\$`]|\\["\\$`])*)"|\\([^\n])/gy;
/** Bounds the stack of `LITERAL_PIECE_PATTERN`. Linux passes no longer argument than half of this. */
const MAX_COMMAND_LENGTH = 256 * 1024;

/** Returns undefined unless `command`, a line or an argv, is exactly a system shell, `-c` or `-lc`, and a literal script. */
export function unwrapShellCommand(command: unknown): { shell: string; script: string } | undefined {
  const words: unknown = typeof command === "string" ? splitWrapper(command) : command;
  if (!Array.isArray(words) || words.length !== 3) return undefined;
  const [shell, option, script] = words as unknown[];
  const isWrapper =
    typeof shell === "string" && SHELL_PATTERN.test(shell) && (option === "-lc" || option === "-c");
  // A shell reads a word that starts with a sign as more options.
  return isWrapper && typeof script === "string" && /^[^-+]/.test(script) ? { shell, script } : undefined;
}

function splitWrapper(command: string): (string | undefined)[] | undefined {
  const match = command.length <= MAX_COMMAND_LENGTH ? WRAPPER_PATTERN.exec(command) : null;
  return match ? [match[1], match[2], unquoteWord(match[3]!)] : undefined;
}

/** Returns undefined unless all of `text` is one literal word. */
function unquoteWord(text: string): string | undefined {
  let value = "";
  let length = 0;
  for (const [piece, bare, singleQuoted, doubleQuoted, escaped] of text.matchAll(LITERAL_PIECE_PATTERN)) {
    value += bare ?? singleQuoted ?? escaped ?? doubleQuoted!.replaceAll(/\\(.)/g, "$1");
    length += piece.length;
  }
  return length === text.length ? value : undefined;
}
