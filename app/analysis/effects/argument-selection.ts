import { getInnermostCommand, getOptionValues, hasOption } from "../../programs/command-line.ts";
import type { ArgumentFormat, Effect } from "../../programs/program-spec.ts";
import type { Invocation, ShellWord } from "../graph/model.ts";
import { blankExpansions, createFragment, createWord, sliceWord } from "../graph/shell-words.ts";
import { getRemotePathHost, getUrlHost } from "./hosts.ts";
import { getSearchRoots } from "./search.ts";

type Extractor = (word: ShellWord) => ShellWord | undefined;

/** Options with which the first operand is a file instead of the pattern or script. */
const PROGRAM_OPTIONS = ["-e", "-f", "--regexp", "--expression", "--file"];

const OPERAND_SELECTORS: Record<NonNullable<Effect["operands"]>, (invocation: Invocation) => ShellWord[]> = {
  all: ({ operands }) => operands,
  first: ({ operands }) => operands.slice(0, 1),
  "after-first": ({ operands }) => operands.slice(1),
  // Under `xargs`, the destination may be a supplied argument.
  sources: ({ operands, argumentSource }) => (argumentSource ? operands : operands.slice(0, -1)),
  last: ({ operands }) => operands.slice(1).slice(-1),
  final: ({ operands }) => operands.slice(-1),
  "after-program": getOperandsAfterProgram,
  "search-roots": getSearchRoots,
  arguments: ({ args }) => args,
};

const EXTRACTORS: Record<ArgumentFormat, Extractor> = {
  address: filterAddress,
  "first-address": filterAddress,
  url: getUrlHost,
  "url-file-name": getUrlFileName,
  "file-reference": (word) => stripPrefix(word, /^[\w-]*=?[@<]/),
  "revision-path": (word) => stripPrefix(word, /^[^:]*:/),
  "remote-path": getRemotePathHost,
  "local-path": (word) => (getRemotePathHost(word) ? undefined : word),
  "git-remote": (word) => (/@.*:|:\/\//.test(word.text.slice(0, 300)) ? getRemotePathHost(word) : undefined),
  "socat-address": (word) => stripPrefix(word, /^(?:tcp|udp|openssl|ssl)[46]?(?:-connect)?:/i),
};

/** Returns the paths or addresses that `effect` selects among the arguments of `invocation`. */
export function selectArguments(
  { operands, options, prefix, format, defaultPath }: Effect,
  invocation: Invocation,
): ShellWord[] {
  let words = [
    ...(operands ? OPERAND_SELECTORS[operands](invocation) : []),
    ...getOptionValues(invocation, options),
  ];
  if (defaultPath && words.length === 0)
    return [
      createWord([createFragment("decoded", defaultPath, invocation.start, invocation.end)], invocation),
    ];
  if (prefix)
    words = words.filter(({ text }) => text.startsWith(prefix)).map((word) => sliceWord(word, prefix.length));
  if (format) words = words.flatMap((word) => EXTRACTORS[format](word) ?? []);
  return format === "first-address" ? words.slice(0, 1) : words;
}

function getOperandsAfterProgram(invocation: Invocation): ShellWord[] {
  const { interpreter } = getInnermostCommand(invocation);
  // BSD sed takes an empty suffix as a separate argument: `sed -i '' script file`.
  const isSuffix =
    hasOption(invocation, ["-i"]) &&
    !interpreter &&
    invocation.operands.length > 2 &&
    invocation.operands[0]?.text === "";
  const hasProgramOption =
    hasOption(invocation, PROGRAM_OPTIONS) || hasOption(invocation, interpreter?.codeOptions);
  return invocation.operands.slice(Number(isSuffix) + Number(!hasProgramOption));
}

/** Lists the arguments of a program such as `sed` or `grep` that are its script or pattern. */
export function listPatternArguments(invocation: Invocation): ShellWord[] {
  const { effects = [], readOnly } = getInnermostCommand(invocation);
  if (!readOnly?.isSafeProgram && !effects.some(({ operands }) => operands === "after-program")) return [];
  const fileCount = getOperandsAfterProgram(invocation).length;
  return [
    ...invocation.operands.slice(0, Math.max(0, invocation.operands.length - fileCount)),
    ...getOptionValues(invocation, PROGRAM_OPTIONS),
  ];
}

function filterAddress(word: ShellWord): ShellWord | undefined {
  return /[.:$`]|^localhost/.test(word.text) ? word : undefined;
}

function getUrlFileName(url: ShellWord): ShellWord | undefined {
  const name = stripPrefix(url, /^[^?#]*\/(?=[^/])/);
  return name && sliceWord(name, 0, name.text.search(/[?#]|$/));
}

function stripPrefix(word: ShellWord, prefix: RegExp): ShellWord | undefined {
  const match = prefix.exec(blankExpansions(word));
  return match ? sliceWord(word, match[0].length) : undefined;
}
