import type { Invocation } from "../analysis/graph/model.ts";
import { sliceArgument } from "../programs/argument-parser.ts";
import { parseCommandLine } from "../programs/command-line.ts";
import { findProgramSpec } from "../programs/registry.ts";
import type { ArgumentFact } from "../protocol/request-facts.ts";
import { splitQuotedWords } from "../text/quoting.ts";
import { compileAlternatives } from "../text/wildcards.ts";
import type { GitCommand } from "./consequences/git-command.ts";

type Settings = ReadonlyMap<string, readonly string[]>;
export type AliasSettings = Map<Invocation, Settings | undefined>;

const MAX_ALIAS_DEPTH = 8;
const MAX_ALIAS_LENGTH = 1000;
/** Git ignores an alias with the name of one of its commands. */
const GIT_COMMAND = compileAlternatives(`
  add am annotate apply archive bisect blame branch bundle cat-file check-.+ checkout checkout-index cherry cherry-pick
  clean clone commit commit-.+ config count-objects credential describe diff diff-.+ difftool fast-.+ fetch filter-branch
  filter-repo for-each-ref format-patch fsck gc grep hash-object help init lfs log ls-.+ maintenance merge merge-.+ mergetool mktag
  mktree mv name-rev notes pack-.+ patch-id prune pull push range-diff read-tree rebase reflog remote repack replace rerere reset
  restore rev-list rev-parse revert rm shortlog show show-.+ sparse-checkout stage stash status submodule subtree switch
  symbolic-ref tag update-.+ var verify-.+ version whatchanged worktree write-tree`);

/** Records the settings of `invocation`, if `commands`, one for each of its directories, leave no doubt about them. */
export function recordAliasSettings(
  aliasSettings: AliasSettings,
  invocation: Invocation,
  [command, otherCommand]: (GitCommand | "none" | undefined)[],
): void {
  const isKnown =
    typeof command === "object" && !otherCommand && command.listSettingUncertainties().length === 0;
  const config = isKnown ? command.repository.config : undefined;
  const isConsistent = !aliasSettings.has(invocation) || aliasSettings.get(invocation) === config;
  aliasSettings.set(invocation, isConsistent ? config : undefined);
}

/**
 * Expands the alias among git's arguments `args`. Returns undefined if there is none, and a script for a shell alias.
 * Without `settings`, a subcommand that is not git's own may stand for anything.
 */
export function expandGitAlias(
  args: readonly ArgumentFact[],
  settings: Settings | undefined,
  depth = 0,
): { args: ArgumentFact[]; script?: string } | undefined {
  const line = parseCommandLine<ArgumentFact>(findProgramSpec("git"), [...args], sliceArgument);
  const [word] = [...line.subcommands, ...line.operands];
  if (!word || word.candidates || GIT_COMMAND.test(word.text)) return undefined;
  const index = args.indexOf(word);
  const key = `alias.${word.text.toLowerCase()}`;
  const override = args.slice(0, index).findLast(({ text }) => text.toLowerCase().startsWith(`${key}=`));
  const definition = override?.text.slice(key.length + 1) ?? settings?.get(key)?.at(-1);
  if (definition === undefined && settings) return undefined;
  if (
    definition === undefined ||
    definition.length > MAX_ALIAS_LENGTH ||
    override?.candidates ||
    depth >= MAX_ALIAS_DEPTH
  )
    return { args: args.with(index, { text: word.text, candidates: ["*"], expandsTo: "words" }) };
  if (definition.startsWith("!")) return { script: definition.slice(1), args: args.slice(index + 1) };
  const words = splitQuotedWords(definition).map((text) => ({ text }));
  const expanded = [...args.slice(0, index), ...words, ...args.slice(index + 1)];
  return expandGitAlias(expanded, settings, depth + 1) ?? { args: expanded };
}
