// Recognizes the sed and awk programs that only print.
import { memoize } from "../../text/memoize.ts";

/** A bracket expression that GNU and BSD sed end at the same character. `D` stands for the delimiter. */
const SED_BRACKET = String.raw`\[(?!\^?\])(?:[^[\]\\\nD]|\[:[a-z]+:\])+\]`;
const SED_PATTERN = String.raw`(?:[^D\\\n[]|\\.|${SED_BRACKET})*`;
const SED_SUBSTITUTION = String.raw`s[D]${SED_PATTERN}[D](?:[^D\\\n]|\\.)*[D][gipI\d]*`;
const SED_ADDRESS = String.raw`(?:\d+|\$|/${SED_PATTERN.replaceAll("D", "/")}/)`;
const SED_RANGE = String.raw`(?:${SED_ADDRESS}(?:,(?:${SED_ADDRESS}|\+\d+))? ?!?)?`;
const SED_ACTION = [
  "[pdqnNl=]",
  ...Array.from("/#|,@", (mark) => SED_SUBSTITUTION.replaceAll("D", mark)),
].join("|");
const SED_SIMPLE_COMMAND = `${SED_RANGE}(?:${SED_ACTION})`;
const SED_BLOCK = String.raw`${SED_RANGE}\{ ?${SED_SIMPLE_COMMAND}(?:; ?${SED_SIMPLE_COMMAND})*;? ?\}`;
const SED_COMMAND = `(?:${SED_SIMPLE_COMMAND}|${SED_BLOCK})`;
const getPrintingSedPattern = memoize(() => new RegExp(`^${SED_COMMAND}(?:; ?${SED_COMMAND})*;?$`));

/** These start programs, load code, read the environment or choose other input files. */
const AWK_SIDE_EFFECTS = /system|getline|extension|ENVIRON|ARG[CV]|PROCINFO|SYMTAB|@|\\[\r\n]/;

export function isPrintingSedScript(script: string): boolean {
  return getPrintingSedPattern().test(script);
}

/** Output is redirected or piped only after `print` or `printf`, so `>` and `|` are harmless before the first. */
export function isPrintingAwkProgram(program: string): boolean {
  const textAfterPrint = /print.*/s.exec(program)?.[0] ?? "";
  return !AWK_SIDE_EFFECTS.test(program) && !/[>|]/.test(textAfterPrint.replaceAll(/ >= | \|\| /g, " "));
}
