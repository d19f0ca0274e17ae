import { GIT_FORMS } from "../forms/git.ts";
import type { Effect, ProgramSpec, ReadOnlySpec, RiskRule, Wrapper } from "../program-spec.ts";
import { GIT_READERS, READS_HISTORY, READS_SETTING, SHOWS_STASH } from "./git-readers.ts";
import { GIT_PROSE } from "./prose.ts";
import { acceptAnyText, DRY_RUN_OPTIONS, rejectAnyText } from "./shared.ts";
import { GIT_SPELLINGS } from "./spellings.ts";

const MESSAGE_OPTIONS = ["-m", "--message"];
const CONTACTS_REMOTE: Effect[] = [{ access: "contact", operands: "all", format: "git-remote" }];
const RUNS_PACK_PROGRAM: Wrapper = { operands: "data", scriptOptions: ["--upload-pack", "--receive-pack"] };
const FORCED: RiskRule = { finding: "discards-changes", withOption: ["-f", "--force", "--discard-changes"] };
const LISTS_ONLY: ReadOnlySpec = {
  switches: ["-v", "--verbose", "--porcelain"],
  isSafeOperand: rejectAnyText,
};

/** Settings that make git run a program or contact another server, even for one command. */
const EXECUTING_SETTINGS = [
  "core.hookspath*",
  "core.fsmonitor*",
  "core.sshcommand*",
  "alias.*",
  "credential.*",
  "diff.external*",
];
const PERSISTENT_SETTINGS = [
  ...EXECUTING_SETTINGS,
  "core.pager*",
  "core.editor*",
  "filter.*",
  "url.*",
  "include*",
];

export const createGitSpec = (): ProgramSpec => ({
  names: ["git"],
  spellings: GIT_SPELLINGS,
  acceptsAbbreviations: true,
  behaviors: {
    "changes-working-tree": {
      verbs: "am apply checkout cherry-pick clone merge pull rebase reset restore revert stash switch".split(
        " ",
      ),
    },
    "replaces-content": { withOption: ["--output"] },
  },
  valueOptions: ["-C", "--git-dir", "--work-tree", "--namespace", ...MESSAGE_OPTIONS],
  switches: ["-p", "--paginate", "--bare", "--literal-pathspecs"],
  readOnlyPrefixOptions: ["--no-pager", "-P", "--no-optional-locks"],
  readOnlyDirectoryOptions: ["-C"],
  optionsPrecedeSubcommand: true,
  commandSettings: {
    options: ["-c"],
    prefixes: [
      "core.pager=",
      "core.editor=",
      "core.sshcommand=",
      "core.fsmonitor=",
      "core.askpass=",
      "diff.external=",
      "sequence.editor=",
      "alias.*=!",
      "credential.helper=!",
    ],
  },
  effects: [{ access: "write", options: ["--output"] }],
  prose: GIT_PROSE,
  subcommands: [
    ...GIT_READERS,
    {
      names: ["archive"],
      effects: [{ access: "write", options: ["-o"] }],
      valueOptions: ["--output"],
      behaviors: { "replaces-content": true },
    },
    {
      names: ["add"],
      effects: [{ access: "read", operands: "all" }],
    },
    {
      names: ["commit"],
      behaviors: { "preserves-files": true },
      valueOptions: MESSAGE_OPTIONS,
    },
    {
      names: ["rm"],
      effects: [{ access: "delete", operands: "all", withoutOption: ["--cached"] }],
      behaviors: { "deletes-recursively": { withOption: ["-r"] } },
      risks: [FORCED],
    },
    { names: ["clone", "fetch", "pull", "ls-remote"], wraps: RUNS_PACK_PROGRAM, effects: CONTACTS_REMOTE },
    {
      names: ["push"],
      valueOptions: ["-o", "--push-option", "--repo"],
      wraps: RUNS_PACK_PROGRAM,
      effects: CONTACTS_REMOTE,
      risks: [
        {
          finding: "overwrites-remote",
          withOption: ["-f", "--force", "--force-with-lease", "-d", "--delete", "--mirror", "--prune"],
          withoutOption: DRY_RUN_OPTIONS,
        },
        {
          finding: "overwrites-remote",
          test: ({ operands }) => operands.some(forcesOrDeletesRef),
          withoutOption: DRY_RUN_OPTIONS,
        },
        { finding: "uploads-data", withoutOption: DRY_RUN_OPTIONS },
      ],
    },
    {
      names: ["remote"],
      effects: CONTACTS_REMOTE,
      readOnly: LISTS_ONLY,
      subcommands: [
        { names: ["get-url"], readOnly: { switches: ["--push", "--all"], isSafeOperand: acceptAnyText } },
      ],
    },
    {
      names: ["submodule"],
      effects: CONTACTS_REMOTE,
      risks: [{ finding: "discards-changes", verbs: ["update", "deinit"], withOption: ["-f", "--force"] }],
      subcommands: [
        { names: ["foreach"], behaviors: { "runs-in-other-directory": true }, wraps: { operands: "script" } },
      ],
    },
    {
      names: ["reset"],
      risks: [{ finding: "discards-changes", withOption: ["--hard", "--merge"] }],
    },
    {
      names: ["clean"],
      valueOptions: ["-e", "--exclude"],
      risks: [{ finding: "discards-changes", withoutOption: DRY_RUN_OPTIONS }],
    },
    {
      names: ["checkout"],
      valueOptions: ["-b", "-B", "--orphan"],
      risks: [
        {
          finding: "discards-changes",
          test: ({ operands }) => namesFiles(operands),
          withoutOption: ["-b", "-B", "-t", "--track", "--orphan", "-p"],
        },
        { finding: "discards-changes", arguments: ["--", "."] },
        FORCED,
        { finding: "rewrites-history", withOption: ["-B"] },
      ],
    },
    {
      names: ["switch"],
      valueOptions: ["-c", "-C", "--create", "--force-create", "--orphan"],
      risks: [FORCED, { finding: "rewrites-history", withOption: ["-C", "--force-create"] }],
    },
    {
      names: ["restore"],
      valueOptions: ["-s", "--source"],
      risks: [
        { finding: "discards-changes", withoutOption: ["-S", "--staged"] },
        { finding: "discards-changes", withOption: ["-W", "--worktree"] },
      ],
    },
    {
      names: ["stash"],
      valueOptions: MESSAGE_OPTIONS,
      subcommands: [
        { names: ["list"], readOnly: READS_HISTORY },
        { names: ["show"], readOnly: SHOWS_STASH },
      ],
      risks: [{ finding: "discards-changes", verbs: ["drop", "clear"] }],
    },
    {
      names: ["worktree"],
      subcommands: [
        { names: ["list"], readOnly: LISTS_ONLY },
        {
          names: ["remove"],
          risks: [FORCED],
        },
      ],
    },
    {
      names: ["branch"],
      risks: [{ finding: "rewrites-history", withOption: ["-D", "-M", "-f", "--force"] }],
      readOnly: {
        switches: [
          "-a",
          "-r",
          "-v",
          "--all",
          "--remotes",
          "--verbose",
          "--list",
          "--show-current",
          "--no-color",
        ],
        textOptions: [
          "--contains",
          "--merged",
          "--no-merged",
          "--no-contains",
          "--points-at",
          "--sort",
          "--format",
        ],
        isSafeOperand: acceptAnyText,
        operandsRequire: ["--list"],
      },
    },
    {
      names: ["mv"],
      effects: [
        { access: "read", operands: "sources", withoutOption: DRY_RUN_OPTIONS },
        { access: "write", operands: "last", withoutOption: DRY_RUN_OPTIONS },
      ],
      behaviors: {
        copies: true,
        moves: true,
        "replaces-link": true,
        "replaces-content": { withOption: ["-f", "--force"] },
      },
      risks: [FORCED],
    },
    {
      names: ["apply"],
      switches: ["--recount", "--reject"],
      risks: [
        {
          finding: "discards-changes",
          withOption: ["-R", "--reverse"],
          withoutOption: ["--cached", "--check", "--stat", "--numstat", "--summary"],
        },
        { finding: "discards-changes", withOption: ["-R", "--reverse"], arguments: ["--apply"] },
      ],
    },
    { names: ["checkout-index"], risks: [FORCED] },
    { names: ["read-tree"], risks: [{ finding: "discards-changes", withOption: ["--reset"] }] },
    { names: ["bisect"], subcommands: [{ names: ["run"], wraps: { operands: "command" } }] },
    {
      names: ["rebase", "difftool"],
      wraps: { operands: "data", scriptOptions: ["-x", "--exec", "--extcmd"] },
    },
    {
      names: ["filter-branch"],
      wraps: {
        operands: "data",
        scriptOptions: ["--tree-filter", "--index-filter", "--env-filter", "--msg-filter", "--commit-filter"],
      },
      risks: [{ finding: "rewrites-history" }],
    },
    {
      names: ["config"],
      readOnly: READS_SETTING,
      risks: [
        {
          finding: "sets-git-program",
          ignoreCase: true,
          verbs: PERSISTENT_SETTINGS.flatMap((name) => [`${name} *`, `set ${name} *`]),
        },
      ],
    },
  ],
  risks: [
    { finding: "rewrites-history", verbs: ["filter-repo", "prune", "reflog expire", "reflog delete"] },
    { finding: "rewrites-history", verbs: ["update-ref", "gc"], withOption: ["-d", "--prune"] },
    {
      finding: "sets-git-program",
      withOption: ["-c"],
      ignoreCase: true,
      arguments: [...EXECUTING_SETTINGS, "protocol.*"],
    },
    { finding: "prints-credential", verbs: ["credential fill"] },
  ],
  rules: { forms: GIT_FORMS, ignoresDirectory: true },
  examples: {
    "git -C web push --force": "git-remote",
    "git push origin +main": "git-remote",
    "git push --force --dry-run": "none",
    "git reset --hard": "git-discard",
    "git push --force --dry-run --no-dry-run": "git-remote",
    "git clean -fd --dry": "none",
    "git apply --rev fix.diff": "git-discard",
    "git apply -R --check fix.diff": "none",
    "git submodule update --init --recursive": "none",
    "git -C web switch main": "none",
    "git checkout main src": "git-discard",
    "git checkout -b fix main": "none",
    "git config core.hooksPath hooks": "git-config",
    "git config core.hooksPath": "none",
    "git -c core.pager='rm -rf ~' log": "delete-vital",
    "git show HEAD:.env": "credentials",
    "git commit -m .env": "none",
    "git -C web commit -qam 'PROSE'": "prose",
    "git commit --amend --message='PROSE'": "prose",
    "git tag -a v1 -m 'PROSE'": "prose",
    "git merge --no-ff -m 'PROSE' topic": "prose",
    "git notes add -m 'PROSE'": "prose",
    "git stash push -u -m 'PROSE'": "prose",
    "git --no-pager log --oneline -5": "read-only",
    "git grep -c clean": "read-only",
    "git -C web status --short": "read-only",
    "git check-ignore -v .env": "read-only",
    "git ls-files --error-unmatch .env": "read-only",
    "git config --get user.name": "read-only",
    "git remote get-url origin": "read-only",
    "git stash show -p": "read-only",
    "git --version": "read-only",
  },
});

function forcesOrDeletesRef(refspec: string): boolean {
  return /^[+:]./.test(refspec);
}

/** Whether the operands of `git checkout` include a path: a second operand, or a first with a file extension. */
function namesFiles(operands: string[]): boolean {
  return operands.length > 1 || /.\.[a-z]{2,5}$/.test(operands[0] ?? "");
}
