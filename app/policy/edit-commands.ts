// The commands whose only effect is to write the files that they name, so that an edit rule can cover them.
import { listGlobMatches } from "./project-paths.ts";
import type { ResolvedCommand } from "./resolved-commands.ts";

const SED_DELIMITERS = ["/", "|", "#", ",", "@", ":"];
const SED_ADDRESS = String.raw`(?:(?:\d+|\$)(?:,(?:\d+|\$))?)?`;
/** Substitutions without the `e` and `w` flags. No bracket expression holds the delimiter, since seds differ on that. */
const SED_SUBSTITUTION = SED_DELIMITERS.map(
  (delimiter) =>
    String.raw`s[${delimiter}](?:[^${delimiter}\\\n[]|\\.|\[(?!\^?\])(?:\[:[a-z]+:\]|[^${delimiter}\n[\]])+\])+` +
    String.raw`[${delimiter}](?:[^${delimiter}\\\n]|\\.)*[${delimiter}][gI\d]*`,
).join("|");
const SED_COMMAND = `${SED_ADDRESS}(?:${SED_SUBSTITUTION})`;
const SUBSTITUTION_SCRIPT = new RegExp(`^${SED_COMMAND}(?:; ?${SED_COMMAND})*;?$`);

/** The switches of the programs that write each of their operands. */
const WRITER_SWITCHES = new Map([
  ["mkdir", ["-p"]],
  ["touch", []],
  ["tee", ["-a"]],
]);

/** A directory has no kind, so it is judged as a document inside it would be. */
export const DIRECTORY_PLACEHOLDER = "README";

/** Returns the paths that `command` writes, or undefined if it may do anything else. */
export function listEditedPaths(command: ResolvedCommand): string[] | undefined {
  const { program, args, globs = [] } = command;
  const startIndex = program === "sed" ? findSedFileIndex(args) : findOperandIndex(program, args);
  if (startIndex === undefined || globs.some((index) => index < startIndex)) return undefined;
  const paths: string[] = [];
  for (const [index, word] of [...args.entries()].slice(startIndex)) {
    const matches = globs.includes(index) ? listGlobMatches(word, command) : [word];
    if (!matches?.length) return undefined;
    paths.push(...matches);
  }
  if (paths.length === 0 || !paths.every((path) => /^[^-]/.test(path))) return undefined;
  return program === "mkdir" ? paths.map((path) => `${path}/${DIRECTORY_PLACEHOLDER}`) : paths;
}

function findOperandIndex(program: string, args: string[]): number | undefined {
  const switches = WRITER_SWITCHES.get(program);
  return switches && (switches.includes(args[0] ?? "") ? 1 : 0);
}

/** Returns the index of the first file, if `args` are `-i` and substitutions. */
function findSedFileIndex(args: string[]): number | undefined {
  let index = 0;
  let isInPlace = false;
  const scripts: string[] = [];
  for (; args[index]?.startsWith("-"); index++) {
    const option = args[index];
    if (option === "-e") scripts.push(args[++index] ?? "");
    else if (option === "-i") {
      isInPlace = true;
      // BSD sed takes the backup suffix as a separate argument.
      if (args[index + 1] === "") index++;
    } else if (option !== "-E" && option !== "-r") return undefined;
  }
  if (scripts.length === 0) scripts.push(args[index++] ?? "");
  // After a bare `-i`, BSD sed takes the script for the suffix, and the first file for the script.
  if (/^[^a-z]*w[\s./]/.test(args[index] ?? "")) return undefined;
  return isInPlace && scripts.every((script) => SUBSTITUTION_SCRIPT.test(script)) ? index : undefined;
}
