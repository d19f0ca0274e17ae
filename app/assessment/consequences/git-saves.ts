// Classifies git commands by what they do to uncommitted changes. Each list is an allow list.
import { hasOption } from "../../programs/command-line.ts";
import type { Invocation, ShellWord } from "../../analysis/graph/model.ts";

/** `neutral`: it changes no file and unstages nothing. `resets`: it may, but keeps every commit and stash. */
export type GitRole = "neutral" | "resets" | "other";

/** What a `git add`, `commit` or `stash` takes from the working tree. */
export interface GitSave {
  subcommand: "add" | "commit" | "stash";
  /** Empty for the whole working tree. */
  pathspecs: ShellWord[];
  /** Each includes those before it. */
  extent: "staged" | "tracked" | "untracked" | "ignored";
}

/** With any other option, the command may leave changes out. */
const COMPLETE_OPTIONS: Record<GitSave["subcommand"], string[]> = {
  add: ["-A", "--all", "-u", "--update", "-v", "--verbose"],
  commit: `-a --all -am -m --message -q --quiet -v --verbose -n --no-verify -s --signoff --no-gpg-sign --amend
    --no-edit --allow-empty`.split(/\s+/),
  stash: ["-q", "--quiet", "-m", "--message", "-u", "--include-untracked", "-a", "--all"],
};
const NEUTRAL_SUBCOMMANDS = "add commit diff fetch log ls-files push rev-parse show status tag".split(" ");
const BRANCH_OPTIONS = ["-b", "-c", "--create"];
const BRANCH_REWRITING_OPTIONS = ["-B", "-C", "--force-create", "--orphan"];

export function getGitRole(invocation: Invocation): GitRole {
  const subcommand = getSubcommand(invocation) ?? "";
  const { operands, subcommands, tokens } = invocation;
  const optionNames = tokens.at(-1)!.flatMap((token) => (token.type === "option" ? token.name : []));
  const hasAnyOption = (names: string[]): boolean => optionNames.some((name) => names.includes(name));
  if (NEUTRAL_SUBCOMMANDS.includes(subcommand)) return "neutral";
  if (subcommand === "branch")
    return optionNames.every((name) => /^-[av]$|^--show-current$/.test(name)) ? "neutral" : "other";
  if (subcommand === "stash") {
    if (subcommands.length > 1) return "neutral";
    return parseGitSave(invocation) ? "resets" : "other";
  }
  if (subcommand === "checkout" || subcommand === "switch") {
    if (hasAnyOption(BRANCH_REWRITING_OPTIONS)) return "other";
    const onlyCreatesBranch =
      optionNames.length === 1 && hasAnyOption(BRANCH_OPTIONS) && operands.length === 0;
    return onlyCreatesBranch ? "neutral" : "resets";
  }
  if (subcommand === "reset") return operands.every(({ text }) => text === "HEAD") ? "resets" : "other";
  return ["clean", "pull", "restore"].includes(subcommand) ? "resets" : "other";
}

/** Returns undefined unless `invocation` is an `add`, `commit` or `stash` whose extent is certain. */
export function parseGitSave(invocation: Invocation): GitSave | undefined {
  const subcommand = getSubcommand(invocation);
  if (subcommand !== "add" && subcommand !== "commit" && subcommand !== "stash") return undefined;
  const { args, operands, subcommands } = invocation;
  const tokens = invocation.tokens.at(-1)!;
  // An unquoted expansion can split into further options and pathspecs.
  const maySplit = args.some(({ fragments }) =>
    fragments.some(({ kind, quoted }) => kind === "expansion" && !quoted),
  );
  const hasOtherOption = tokens.some(
    (token) => token.type === "option" && !COMPLETE_OPTIONS[subcommand].includes(token.name),
  );
  if (maySplit || hasOtherOption || subcommands.length > 1) return undefined;
  const hasAllOption = hasOption(invocation, ["-a", "-am", "-A", "--all"]);
  if (subcommand === "commit")
    return {
      subcommand,
      pathspecs: operands,
      extent: hasAllOption || operands.length > 0 ? "tracked" : "staged",
    };
  if (subcommand === "add") {
    const isUpdate = hasOption(invocation, ["-u", "--update"]);
    if (!isUpdate && !hasAllOption && operands.length === 0) return undefined;
    return { subcommand, pathspecs: operands, extent: isUpdate ? "tracked" : "untracked" };
  }
  const verb = tokens[0]?.type === "operand" ? tokens[0].word.text : undefined;
  if (verb === undefined ? operands.length > 0 : verb !== "push" && verb !== "save") return undefined;
  const includesUntracked = hasOption(invocation, ["-u", "--include-untracked"]);
  const extent = includesUntracked ? "untracked" : hasAllOption ? "ignored" : "tracked";
  return { subcommand, pathspecs: verb === "push" ? operands.slice(1) : [], extent };
}

/** Returns undefined unless `invocation` runs git itself, with no global option that could change what it does. */
function getSubcommand({ program, tokens, subcommands }: Invocation): string | undefined {
  const hasOnlyPlainOptions = tokens[0]!.every(
    (token) =>
      token.type === "option" &&
      (["-C", "-P", "--no-pager"].includes(token.name) ||
        (token.name === "-c" && /^user\.(?:name|email)=/.test(token.value?.text ?? ""))),
  );
  return program.text === "git" && hasOnlyPlainOptions ? subcommands[0]?.text : undefined;
}
