import type { GitRepository } from "../workspace/git/repository.ts";
import { isSafeGitOutput, printsContents, URL_CREDENTIALS } from "./git-output.ts";
import type { ReadCheck } from "./read-check.ts";
import { listOptionValues } from "./read-only-invocation.ts";
import { isEnterable, joinPath } from "./resolved-commands.ts";

const MAX_SUBMODULE_DEPTH = 3;
/** The atom of `--format` that prints the object that a ref points to, which may be a blob. */
const RAW_OBJECT_FORMAT = /%\(\*?raw/;
/** The placeholders of `--format`, and the key of `--sort`, for which git starts gpg to verify a signature. */
const SIGNATURE_FORMAT = /%[-+ ]?G|%\(\*?signature|^-?(?:v\w*:)?\*?signature/;
/** Git settings with which a read-only command executes a program or reads other settings or objects. */
const UNSAFE_SETTING =
  /^(?:include|filter|pager|gpg)|\.(?:fsmonitor|pager|external|textconv|command|worktreeconfig|objectformat|partialclone|promisor|showsignature)$/;

/** Whether a git command executes no program and prints no protected file, given the repository's state. */
export function isSafeGitRead(check: ReadCheck): boolean {
  const { invocation, command } = check;
  const { workspace } = command;
  if (invocation.options.some(({ value = "" }) => RAW_OBJECT_FORMAT.test(value))) return false;
  if (
    listOptionValues(invocation, ["--format", "--pretty", "--sort"]).some((value) =>
      SIGNATURE_FORMAT.test(value),
    )
  )
    return false;
  const repository = workspace.disk.findRepository(command.cwd, workspace.home);
  // Outside a repository, `git diff` compares any two trees.
  if (repository === "none") return !printsContents(invocation) || invocation.paths.length < 2;
  return (
    repository !== "unreadable" &&
    executesNoProgram(repository, check, 0) &&
    isSafeGitOutput(repository, check)
  );
}

/** Checks `repository` and its submodules. Returns false if an index cannot be parsed. */
function executesNoProgram(repository: GitRepository, check: ReadCheck, depth: number): boolean {
  const { disk, home } = check.command.workspace;
  if (depth > MAX_SUBMODULE_DEPTH || check.isExpired() || !hasSafeSettings(repository, check)) return false;
  return (
    repository.getIndex()?.submodulePaths.every((path) => {
      if (/[^ -~]/.test(path)) return false;
      const rootPath = `${repository.rootPath}/${path}`;
      if (!disk.exists(`${rootPath}/.git`)) return true;
      const submodule = disk.findRepository(rootPath, home);
      return typeof submodule === "object" && executesNoProgram(submodule, check, depth + 1);
    }) ?? false
  );
}

/** Whether the repository's own settings and hooks make a reader neither execute a program nor print a password. */
function hasSafeSettings(
  { rootPath, commonDirectory, localSettings }: GitRepository,
  { command }: ReadCheck,
): boolean {
  const { workspace } = command;
  const hookDirectories = [`${commonDirectory}/hooks`];
  for (const [name, value] of localSettings ?? []) {
    if (UNSAFE_SETTING.test(name) || SIGNATURE_FORMAT.test(value) || URL_CREDENTIALS.test(`${name} ${value}`))
      return false;
    if (name !== "core.hookspath") continue;
    if (!/^[\w./-]+$/.test(value)) return false;
    hookDirectories.push(joinPath(rootPath, value));
  }
  return (
    localSettings !== undefined &&
    // Git would skip this repository, and use one above it.
    ["objects", "refs"].every((name) => isEnterable(`${commonDirectory}/${name}`, workspace)) &&
    // `git status` refreshes the index, which runs this hook.
    !hookDirectories.some((path) => workspace.disk.exists(`${path}/post-index-change`))
  );
}
