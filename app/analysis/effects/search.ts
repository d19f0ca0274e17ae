import type { FlowNode, Invocation, ShellWord } from "../graph/model.ts";

const FILTER_OPTION_PATTERN =
  /^-(?:i?(?:name|path|regex|wholename|lname)|[acm](?:time|min)|newer\w*|size|empty|user|group|nouser|perm|inum|samefile|links|xtype)$/;

/** Returns the commands that `find` or `fd` executes for each result. */
export function getEmbeddedCommands({ spec, args }: Invocation): ShellWord[][] {
  const options = spec?.searchCommandOptions;
  if (!options) return [];
  const commands: ShellWord[][] = [];
  let currentCommand: ShellWord[] | undefined;
  for (const word of args) {
    if (!currentCommand) {
      if (!options.includes(word.text)) continue;
      currentCommand = [];
      commands.push(currentCommand);
    } else if (word.text === ";" || (word.text === "+" && currentCommand.at(-1)?.text === "{}"))
      currentCommand = undefined;
    else currentCommand.push(word);
  }
  return commands;
}

/** Returns the directories that `find` searches. */
export function getSearchRoots({ args }: Invocation): ShellWord[] {
  const firstIndex = args.findIndex(({ text }) => !/^-[HLPEXdsx]$|^-O\d$/.test(text));
  const rest = args.slice(firstIndex);
  const end = rest.findIndex(({ text }) => /^[-(!]/.test(text));
  return end < 0 ? rest : rest.slice(0, end);
}

/** Returns the values of the non-negated `-name`, `-iname` and `-path` tests of `find`. */
export function getSearchedNames({ args }: Invocation): ShellWord[] {
  return args.filter(
    (_, index) =>
      ["-name", "-iname", "-path"].includes(args[index - 1]?.text ?? "") &&
      !["!", "-not"].includes(args[index - 2]?.text ?? ""),
  );
}

/** Whether `find` has a filter that excludes some files. */
export function hasSearchFilter({ args }: Invocation): boolean {
  return args.some(({ text }, index) => FILTER_OPTION_PATTERN.test(text) && args[index + 1]?.text !== "*");
}

/** Returns the `find` invocation whose output reaches `flow` directly. */
export function findUpstreamSearch(flow: FlowNode | undefined): Invocation | undefined {
  const last = flow?.kind === "stream" ? flow.from.at(-1) : flow;
  if (last?.kind === "stream" && !last.variable && !last.path) return findUpstreamSearch(last);
  return last?.kind === "call" && last.name === "find" ? last : undefined;
}
