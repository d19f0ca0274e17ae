// The options of git's read-only subcommands. One that may take the next argument as its value is never a switch,
// since that argument would be taken for a revision or a pathspec.

export const SUMMARY_OPTIONS = [
  "--stat",
  "--numstat",
  "--shortstat",
  "--name-only",
  "--name-status",
  "--quiet",
  "-s",
  "--no-patch",
];

/** With one of these, contents are printed even beside a summary. */
export const PATCH_OPTIONS = [
  "-p",
  "-u",
  "-U",
  "--patch",
  "--unified",
  "--word-diff",
  "--color-words",
  "-W",
  "--function-context",
  "--check",
];

const DIFF_FORMAT_SWITCHES = [
  ...SUMMARY_OPTIONS,
  ...PATCH_OPTIONS.filter((name) => name !== "-U"),
  ..."-M -z --summary --compact-summary --dirstat --raw --color --no-color --color-moved --no-ext-diff".split(
    " ",
  ),
  ..."--no-textconv --no-renames --find-renames --minimal --patience --histogram --no-prefix".split(" "),
  ..."-w -b --ignore-all-space --ignore-space-change --ignore-space-at-eol --ignore-blank-lines".split(" "),
  ..."--ignore-cr-at-eol --full-index --abbrev --oneline".split(" "),
];

export const DIFF_SWITCHES = [...DIFF_FORMAT_SWITCHES, "-R", "--exit-code", "--relative"];

const COMMIT_FORMAT_SWITCHES =
  "--decorate --no-decorate --pretty --format --abbrev-commit --no-abbrev --relative-date --no-notes".split(
    " ",
  );

/** These change how `git log` and `git show` print a commit, but not which commits they print. */
export const LOG_FORMAT_OPTIONS = [...DIFF_FORMAT_SWITCHES, ...COMMIT_FORMAT_SWITCHES, "-U", "--date"];

export const LOG_SWITCHES = [
  ...DIFF_SWITCHES,
  ...COMMIT_FORMAT_SWITCHES,
  ..."--graph --all --branches --tags --remotes --not --boundary --source --reverse --parents --count".split(
    " ",
  ),
  ..."--merges --no-merges --max-parents --min-parents --first-parent --follow --ancestry-path".split(" "),
  ..."--left-right --left-only --right-only --cherry --cherry-pick --cherry-mark --topo-order --date-order".split(
    " ",
  ),
  ..."--full-history --simplify-by-decoration -i -E -F --regexp-ignore-case --all-match --invert-grep".split(
    " ",
  ),
];
