import type { CommandSpec, Effect, ReadOnlySpec } from "../program-spec.ts";
import { DIFF_SWITCHES, LOG_SWITCHES, PATCH_OPTIONS, SUMMARY_OPTIONS } from "./git-options.ts";
import { GREP_NUMBER_OPTIONS, GREP_SWITCHES } from "./search.ts";
import { acceptAnyText } from "./shared.ts";

const PRINTS_PATCH_BY_DEFAULT = [{ withoutOption: SUMMARY_OPTIONS }, { withOption: PATCH_OPTIONS }];

/** Settings that hold no credentials. */
const PUBLIC_SETTING =
  /^(?:user\.(?:name|email)|core\.(?:hookspath|autocrlf|ignorecase|bare|filemode)|init\.defaultbranch|pull\.(?:rebase|ff)|push\.default|commit\.gpgsign|branch\.[\w./-]+\.merge)$/i;

export const READS_HISTORY: ReadOnlySpec = {
  switches: LOG_SWITCHES,
  numberOptions: ["-n", "-U", "--max-count", "--skip"],
  attachedOptions: ["-U"],
  textOptions: [
    "-S",
    "-G",
    "--author",
    "--committer",
    "--grep",
    "--since",
    "--until",
    "--after",
    "--before",
    "--date",
    "--diff-filter",
  ],
  acceptsBareNumber: true,
  printsContents: [{ withOption: PATCH_OPTIONS }],
};

export const SHOWS_STASH: ReadOnlySpec = {
  switches: [...DIFF_SWITCHES, "--include-untracked"],
  // `stash.showPatch` makes it print a patch by default.
  printsContents: PRINTS_PATCH_BY_DEFAULT,
};

/** A second operand would be the setting's new value. */
export const READS_SETTING: ReadOnlySpec = {
  switches: ["--get", "--get-all", "--local", "--global", "--show-origin", "--bool"],
  isSafeOperand: (name) => PUBLIC_SETTING.test(name),
  maxOperandCount: 1,
};

const READS_REFLOG: ReadOnlySpec = {
  switches: ["--oneline", "--format", "--pretty", "--all"],
  numberOptions: ["-n"],
  textOptions: ["--date"],
  acceptsBareNumber: true,
};
const READS_OPERANDS: Effect = { access: "read", operands: "all" };
const READS_REVISION_PATHS: Effect = { access: "read", operands: "all", format: "revision-path" };

/** The subcommands of git that only read, given the listed options. */
export const GIT_READERS: CommandSpec[] = [
  {
    names: ["status"],
    effects: [],
    readOnly: {
      printsOnlyMetadata: true,
      switches: [
        "-s",
        "-b",
        "-u",
        "-z",
        "-uno",
        "-uall",
        "-unormal",
        "--short",
        "--branch",
        "--long",
        "--porcelain",
        "--untracked-files",
        "--ignored",
        "--show-stash",
        "--ahead-behind",
        "--no-renames",
        "--ignore-submodules",
      ],
    },
  },
  {
    names: ["diff"],
    effects: [READS_OPERANDS],
    readOnly: {
      switches: [...DIFF_SWITCHES, "--cached", "--staged", "--merge-base"],
      numberOptions: ["-U"],
      attachedOptions: ["-U"],
      textOptions: ["--diff-filter"],
      printsContents: PRINTS_PATCH_BY_DEFAULT,
    },
  },
  {
    names: ["show"],
    effects: [READS_REVISION_PATHS],
    readOnly: { ...READS_HISTORY, printsContents: PRINTS_PATCH_BY_DEFAULT },
  },
  {
    names: ["cat-file"],
    effects: [READS_REVISION_PATHS],
    readOnly: {
      switches: ["-p", "-t", "-s", "-e"],
      requiredOptions: ["-p", "-t", "-s", "-e"],
      maxOperandCount: 1,
      printsContents: [{ withOption: ["-p"] }],
    },
  },
  { names: ["log", "rev-list"], readOnly: READS_HISTORY },
  {
    names: ["shortlog"],
    readOnly: {
      switches: ["-s", "-n", "-e", "--all", "--no-merges", "--summary", "--numbered", "--email"],
      textOptions: ["--since", "--until", "--author"],
    },
  },
  {
    names: ["grep"],
    readOnly: {
      switches: [
        ...GREP_SWITCHES,
        "--cached",
        "--name-only",
        "--full-name",
        "--heading",
        "--break",
        "--color",
        "--no-color",
      ],
      numberOptions: GREP_NUMBER_OPTIONS,
      textOptions: ["-e"],
      isSafeProgram: acceptAnyText,
      printsContents: [{ withoutOption: ["-l", "-L", "--name-only", "--files-with-matches"] }],
    },
  },
  {
    names: ["blame"],
    effects: [READS_OPERANDS],
    readOnly: {
      switches: ["-w", "-s", "-e", "-l", "--porcelain", "--line-porcelain"],
      textOptions: ["-L", "--date"],
    },
  },
  {
    names: ["ls-files"],
    effects: [],
    readOnly: {
      printsOnlyMetadata: true,
      switches: [
        "-c",
        "-d",
        "-m",
        "-o",
        "-s",
        "-z",
        "--cached",
        "--deleted",
        "--modified",
        "--others",
        "--stage",
        "--exclude-standard",
        "-i",
        "-u",
        "-t",
        "-v",
        "--ignored",
        "--unmerged",
        "--directory",
        "--full-name",
        "--error-unmatch",
        "--eol",
      ],
    },
  },
  {
    names: ["ls-tree"],
    readOnly: { switches: ["-r", "-d", "-t", "-l", "-z", "--long", "--name-only", "--full-name"] },
  },
  {
    names: ["check-ignore"],
    effects: [],
    readOnly: {
      switches: ["-v", "-q", "-n", "--verbose", "--quiet", "--non-matching", "--no-index"],
      printsOnlyMetadata: true,
    },
  },
  {
    names: ["show-ref"],
    readOnly: {
      switches: [
        "-q",
        "-d",
        "-s",
        "--head",
        "--heads",
        "--branches",
        "--tags",
        "--verify",
        "--quiet",
        "--hash",
        "--abbrev",
      ],
      isSafeOperand: acceptAnyText,
    },
  },
  {
    names: ["for-each-ref"],
    readOnly: {
      numberOptions: ["--count"],
      textOptions: ["--format", "--sort", "--contains", "--merged", "--no-merged", "--points-at"],
      isSafeOperand: acceptAnyText,
    },
  },
  // A second operand would be the ref's new target.
  { names: ["symbolic-ref"], readOnly: { switches: ["-q", "--quiet", "--short"], maxOperandCount: 1 } },
  {
    names: ["reflog"],
    readOnly: { ...READS_REFLOG, isSafeOperand: (name) => name === "HEAD" },
    subcommands: [{ names: ["show"], readOnly: READS_REFLOG }],
  },
  { names: ["cherry"], readOnly: { switches: ["-v"] } },
  { names: ["name-rev"], readOnly: { switches: ["--name-only", "--tags"] } },
  { names: ["count-objects"], readOnly: { switches: ["-v", "-H"] } },
  {
    names: ["rev-parse"],
    readOnly: {
      switches: [
        "-q",
        "--abbrev-ref",
        "--short",
        "--verify",
        "--show-toplevel",
        "--git-dir",
        "--is-inside-work-tree",
        "--show-prefix",
        "--quiet",
        "--show-cdup",
        "--git-common-dir",
        "--absolute-git-dir",
        "--is-bare-repository",
        "--is-shallow-repository",
        "--symbolic-full-name",
        "--path-format",
        "--show-superproject-working-tree",
      ],
    },
  },
  { names: ["merge-base"], readOnly: { switches: ["--is-ancestor", "--all", "--fork-point"] } },
  {
    names: ["describe"],
    readOnly: {
      switches: ["--tags", "--always", "--long", "--abbrev", "--all", "--contains", "--exact-match"],
      textOptions: ["--match"],
    },
  },
  {
    names: ["tag"],
    valueOptions: ["-m", "--message"],
    readOnly: {
      switches: ["-l", "--list"],
      textOptions: ["--sort", "--contains", "--points-at", "--merged", "--no-merged", "--format"],
      isSafeOperand: acceptAnyText,
      operandsRequire: ["-l", "--list"],
    },
  },
];
