// The programs that git starts by itself: its hooks, and those that its settings name.
import type { Invocation } from "../../analysis/graph/model.ts";
import { HOOK_MANAGER_FILES } from "../../programs/specs/definition-files.ts";
import { getBaseName, getParentPath } from "../../text/paths.ts";
import type { GitRepository } from "../../workspace/git/repository.ts";
import { openGitCommands, splitGitArguments } from "../consequences/git-command.ts";
import { isInertGitCommand } from "../consequences/git-effects.ts";
import type { ResolvedPaths, ShellText } from "../shell-text.ts";
import type { WalkContext } from "../walk-context.ts";
import { FilePinner } from "./file-pins.ts";
import type { PinCollector } from "./script-pins.ts";

const COMMON_HOOKS = "reference-transaction post-index-change";
const COMMIT_HOOKS = "pre-commit prepare-commit-msg commit-msg post-commit post-rewrite pre-auto-gc";
const MERGE_HOOKS = `${COMMIT_HOOKS} pre-merge-commit post-merge`;
const REBASE_HOOKS = `${COMMIT_HOOKS} pre-rebase post-checkout applypatch-msg pre-applypatch post-applypatch`;
/** For an alias, or any other subcommand that is not listed. */
const ALL_HOOKS = `${MERGE_HOOKS} ${REBASE_HOOKS} pre-push sendemail-validate`;
/** The hooks that each subcommand may run besides `COMMON_HOOKS`. */
const SUBCOMMAND_HOOKS = new Map(
  Object.entries({
    "add branch clean mv reset rm tag update-index update-ref": "",
    "checkout restore stash switch worktree": "post-checkout",
    "cherry-pick commit revert": COMMIT_HOOKS,
    "fetch gc remote": "pre-auto-gc",
    "am rebase": REBASE_HOOKS,
    merge: MERGE_HOOKS,
    pull: `${MERGE_HOOKS} ${REBASE_HOOKS}`,
    push: "pre-push",
  }).flatMap(([names, hooks]) => names.split(" ").map((name) => [name, hooks] as const)),
);
/** The settings that name a program, or further settings. A pager needs a terminal. */
const PROGRAM_SETTING =
  /^(?:core\.(?:hookspath|fsmonitor|editor|sshcommand|gitproxy|askpass|alternaterefscommand)|sequence\.editor|diff\.external|hook\..+|include(?:if\..+)?\.path|(?:credential|gpg|filter|diff|merge|remote|trailer|submodule|interactive)\.(?:.+\.)?(?:helper|program|defaultkeycommand|clean|smudge|process|textconv|command|cmd|driver|uploadpack|receivepack|vcs|update|difffilter))$/s;
/** The settings among `PROGRAM_SETTING` that apply only to a connection, and the subcommands that open none. */
const TRANSPORT_SETTING = /^(?:credential\.|core\.(?:sshcommand|gitproxy|askpass)$)/;
const LOCAL_SUBCOMMAND = /^(?:add|branch|clean|commit|mv|rm|tag|update-index|update-ref)$/;

/** Lists the hooks that git's `subcommand` may run. */
export function listHookNames(subcommand: string): string[] {
  const hooks = SUBCOMMAND_HOOKS.get(subcommand) ?? ALL_HOOKS;
  return [...new Set(`${COMMON_HOOKS} ${hooks}`.trim().split(" "))];
}

export function mayRunHooks(invocation: Invocation): boolean {
  return (
    invocation.name === "git" &&
    invocation.location !== "remote" &&
    !isInertGitCommand(invocation) &&
    !/^(?:config|init|clone)$/.test(splitGitArguments(invocation).subcommand)
  );
}

/** Lists the repositories that `invocation` acts on, or if one is unknown, also those of the shell's `directories`. */
export function listHookRepositories(
  context: WalkContext,
  shellText: ShellText,
  invocation: Invocation,
  directories: ResolvedPaths,
): GitRepository[] {
  const lookups = openGitCommands(context, shellText, invocation, directories).flatMap((command) =>
    command
      ? [command === "none" ? command : command.repository]
      : directories.paths.map((path) => context.findRepository(context.disk.resolvePath(path) ?? path)),
  );
  return [...new Set(lookups)].filter((lookup) => typeof lookup !== "string");
}

/** Pins what `invocation` makes git start in `repository`, and returns the paths of the hooks among that. */
export function pinGitPrograms(
  context: WalkContext,
  pins: PinCollector,
  invocation: Invocation,
  repository: GitRepository,
): string[] {
  const { disk } = context;
  const { config, rootPath, commonDirectory } = repository;
  const { subcommand, globalTokens } = splitGitArguments(invocation);
  const isLocal = LOCAL_SUBCOMMAND.test(subcommand);
  for (const [name, values] of config)
    if (
      (PROGRAM_SETTING.test(name) && !(isLocal && TRANSPORT_SETTING.test(name))) ||
      name === `alias.${subcommand}`
    )
      pins.addPart(
        ["git-setting", name],
        `git's setting ${name}`,
        JSON.stringify(values),
        pins.listSources([...config.sourcePaths.get(name)!]),
      );
  const override = globalTokens
    .map(
      (token) => (token.type === "option" && /^core\.hookspath=(.*)/is.exec(token.value?.text ?? "")) || [],
    )
    .findLast((match) => match.length > 0)?.[1];
  const directory = repository.getHooksDirectory(override);
  if (directory === undefined) {
    pins.addUnknownFile(`${commonDirectory}/config`, "could not be read with its includes");
    return [];
  }
  const pinner = new FilePinner(context, pins);
  const hookPaths = listHookNames(subcommand).flatMap((name) => {
    const path = `${directory}/${name}`;
    pinner.checkEarlierChanges(path);
    const status = disk.isAbsent(path) ? undefined : disk.getStatus(disk.resolvePath(path) ?? path);
    // Git ignores a hook that is not executable, but an earlier command may change its mode.
    const mayRun = status?.isExecutable || process.platform === "win32" || context.time > 1;
    if (!status || !mayRun) return [];
    // The hooks of husky start their namesakes in the parent directory, and those of pre-commit the hook that they replaced.
    const delegates = getBaseName(directory) === "_" ? [`${getParentPath(directory)}/${name}`] : [];
    return [path, ...delegates, `${path}.legacy`, ...pinner.expandPattern(directory, `${name}.d/*`)];
  });
  for (const path of hookPaths) pinner.pinFile(path);
  if (hookPaths.length > 0) pinner.pinProjectFiles(HOOK_MANAGER_FILES, rootPath);
  return hookPaths.filter((path) => disk.exists(path));
}
