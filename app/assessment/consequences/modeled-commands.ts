// The commands whose whole effect on files is known. Any other command or option makes what follows it unknown.
import { listEffects } from "../../analysis/effects/effects.ts";
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import { getPlaceholder, type Invocation, type Target } from "../../analysis/graph/model.ts";
import { resolveStaticText } from "../../analysis/graph/static-text.ts";
import { getInnermostCommand } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { Token } from "../../programs/argument-parser.ts";
import type { Uncertainty } from "../operations.ts";
import type { ShellText } from "../shell-text.ts";

const VERBOSITY_OPTIONS = "-v --verbose";
const COPY_OPTIONS = `${VERBOSITY_OPTIONS} -f --force -i --interactive -n --no-clobber -t --target-directory -T --no-target-directory`;

/** The programs that change only the paths that their specs declare, as long as they have only these options. */
const MODELED_OPTIONS: Record<string, string> = {
  rm: `${VERBOSITY_OPTIONS} -f --force -r -R --recursive -d --dir -i -I --interactive --one-file-system --preserve-root --no-preserve-root`,
  unlink: "",
  cp: `${COPY_OPTIONS} -r -R --recursive -a --archive -p --preserve --no-preserve -P -d --no-dereference -u --update -c --reflink --remove-destination`,
  mv: COPY_OPTIONS,
  ln: `${COPY_OPTIONS} -s --symbolic -h --no-dereference -r --relative`,
  install: `${VERBOSITY_OPTIONS} -t --target-directory -T --no-target-directory -m --mode -o --owner -g --group -p -c -s -D`,
  tee: "-a --append -i -p",
  truncate: "-s --size -c --no-create -r --reference",
};

/** The programs that change no file, or only the paths that their specs declare, whatever their options. */
const SIMPLE_PROGRAMS: ReadonlySet<string> = new Set(
  `: [ base64 break cd chgrp chmod chown continue curl date dd declare exit export false getopts id kill let local lsof mkdir mktemp
  pgrep pkill popd printenv ps pushd read readonly return rmdir seq set shift shred sleep sort sponge test touch trap true
  typeset ulimit umask uname unset wait yes`.split(/\s+/),
);

/** Lists the first of `tokens` that is an option and not among `knownNames`, which are separated by spaces. */
export function findUnknownOption(tokens: Token<unknown>[], knownNames: string): Uncertainty[] {
  const names = knownNames.split(/\s+/);
  const option = tokens.find((token) => token.type === "option" && !names.includes(token.name));
  return option?.type === "option" ? [{ kind: "option", name: option.name, risksWork: true }] : [];
}

/** Lists an option that may make `invocation` change other paths than its spec declares. */
export function listUnknownOptions(
  { name, tokens, operands }: Invocation,
  shellText: ShellText,
): Uncertainty[] {
  if (!Object.hasOwn(MODELED_OPTIONS, name)) return [];
  return [
    ...findUnknownOption(tokens[0]!, MODELED_OPTIONS[name]!),
    ...shellText.findComputedOption(operands),
  ];
}

/** Whether `invocation`, as under `xargs`, is given paths to delete or replace that are not among its `targets`. */
export function hasUnknownSuppliedPaths(
  invocation: Invocation,
  targets: Target[],
  graph: DataFlowGraph,
): boolean {
  const { argumentSource, args, operands } = invocation;
  if (!argumentSource) return false;
  const effects = listEffects(invocation).filter((effect) => effect.operands !== undefined);
  if (effects.some(({ access }) => access === "delete")) {
    if (targets.some(({ searchExtent }) => searchExtent)) return false;
    // The targets are the input's words, which is wrong if it has quotes or other separators.
    const { texts, complete } = resolveStaticText(argumentSource, graph, invocation);
    return !complete || texts.some(({ text }) => /[\0"'\\]/.test(text));
  }
  if (!effects.some(({ access }) => access === "write") || !hasBehavior(invocation, "replaces-content"))
    return false;
  const placeholder = getPlaceholder(invocation)!;
  const isAppended = !args.some(({ text }) => text.includes(placeholder));
  const writtenOperands = hasBehavior(invocation, "copies") ? operands.slice(-1) : operands;
  return isAppended || writtenOperands.some(({ text }) => text === placeholder);
}

/** Whether every change that `invocation` makes is one of its targets, or is made by a command that it starts. */
export function isModeled(invocation: Invocation, shellText: ShellText): boolean {
  const { name, program, args } = invocation;
  const { readOnly, wraps } = getInnermostCommand(invocation);
  if (program.text.includes("/") && !/^\/(?:usr\/)?bin\/[^/]+$/.test(program.text)) return false;
  if (Object.hasOwn(MODELED_OPTIONS, name)) return listUnknownOptions(invocation, shellText).length === 0;
  // `set -f` turns globs off.
  if (name === "set" && args.some(({ text }) => /^-[a-z]*f|^noglob$/.test(text))) return false;
  if (hasBehavior(invocation, "runs-in-other-file-system") || hasBehavior(invocation, "changes-working-tree"))
    return false;
  return (
    SIMPLE_PROGRAMS.has(name) || readOnly !== undefined || (wraps !== undefined && wraps.operands !== "data")
  );
}

/** Whether `invocation` is a front end of git that may check out another branch. */
export function mayChangeBranch({ name, operands }: Invocation): boolean {
  return (
    /^(?:gh|glab|gt|jj|hub)$/.test(name) &&
    operands.some(({ text }) => /^(?:checkout|co|merge|sync|new|edit)$/.test(text))
  );
}

/** Whether `invocation` is such a front end, and is told to discard what is in its way. */
export function forcesCheckout(invocation: Invocation): boolean {
  return mayChangeBranch(invocation) && invocation.args.some(({ text }) => /^(?:-f|--force)$/.test(text));
}

/** Whether `invocation` is a program without a spec that is told to replace what is in its way. */
export function forcesReplacement({ spec, args }: Invocation): boolean {
  return !spec && args.some(({ text }) => /^--(?:force|overwrite|clobber)$/.test(text));
}
