import { findGitDirectories, findRepositoryRoot } from "../git/discovery.ts";
import { GITLINK_MODE, parseGitIndex } from "../git/index-file.ts";
import { createTextReader, type Workspace } from "../workspace/workspace.ts";
import { isSafeGitOutput, printsContents } from "./git-output.ts";
import type { ReadCheck } from "./read-check.ts";
import { listOptionValues } from "./read-only-invocation.ts";
import { joinPath } from "./resolved-commands.ts";

const MAX_SUBMODULE_DEPTH = 3;
/** The atom of `--format` that prints the object that a ref points to, which may be a blob. */
const RAW_OBJECT_FORMAT = /%\(\*?raw/;
/** The placeholders of `--format`, and the key of `--sort`, for which git starts gpg to verify a signature. */
const SIGNATURE_FORMAT = /%[-+ ]?G|%\(\*?signature|^-?(?:v\w*:)?\*?signature/;
/** Git settings with which a read-only command executes a program, reads another directory or prints a password. */
const UNSAFE_SETTING =
  /\[\s*(?:include|filter|pager|gpg)|(?:^|\])\s*(?:fsmonitor|pager|external|textconv|command|worktree|worktreeconfig|objectformat|partialclone|promisor|showsignature)\s*=|https?:\/\/[^/\s]*@/im;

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
  const rootPath = findRepositoryRoot(command.cwd, workspace);
  // Outside a repository, `git diff` compares any two trees.
  if (rootPath === undefined) return !printsContents(invocation) || invocation.paths.length < 2;
  return executesNoProgram(rootPath, check, 0) && isSafeGitOutput(rootPath, check);
}

/** Checks the repository at `rootPath` and its submodules. Returns false if an index cannot be parsed. */
function executesNoProgram(rootPath: string, check: ReadCheck, depth: number): boolean {
  const { workspace } = check.command;
  const gitDirectory = findSafeGitDirectory(rootPath, workspace);
  if (gitDirectory === undefined || depth > MAX_SUBMODULE_DEPTH || check.isExpired()) return false;
  if (!workspace.exists(`${gitDirectory}/index`)) return true;
  const index = parseGitIndex(Buffer.from(workspace.read(`${gitDirectory}/index`) ?? "", "latin1"));
  if (!index || workspace.list(gitDirectory)?.some(({ name }) => name.startsWith("sharedindex.")))
    return false;
  return index.entries.every(({ mode, path }) => {
    if (mode !== GITLINK_MODE) return true;
    if (/[^ -~]/.test(path)) return false;
    const submodulePath = `${rootPath}/${path}`;
    return !workspace.exists(`${submodulePath}/.git`) || executesNoProgram(submodulePath, check, depth + 1);
  });
}

/**
 * Returns undefined if the repository at `rootPath` is bare or invalid, or if its config or hooks could execute a
 * program.
 */
function findSafeGitDirectory(rootPath: string, workspace: Workspace): string | undefined {
  const directories = findGitDirectories(rootPath, createTextReader(workspace));
  const settings = directories && workspace.read(`${directories.commonDirectory}/config`);
  if (!directories || settings === undefined) return undefined;
  const { gitDirectory, commonDirectory } = directories;
  if (!["objects", "refs"].every((name) => workspace.list(`${commonDirectory}/${name}`))) return undefined;
  // A submodule's `core.worktree` points to its own working tree, which is safe.
  const worktreeSetting = /^\s*worktree = (.*)$/m.exec(settings);
  const isOwnWorktree =
    worktreeSetting &&
    workspace.resolve(joinPath(gitDirectory, worktreeSetting[1]!)) === workspace.resolve(rootPath);
  if (UNSAFE_SETTING.test(isOwnWorktree ? settings.replace(worktreeSetting[0], "") : settings))
    return undefined;
  if (SIGNATURE_FORMAT.test(settings)) return undefined;
  const customHookPaths = Array.from(settings.matchAll(/hookspath\s*=\s*(.*)/gi), ([, path]) => path!.trim());
  if (customHookPaths.some((path) => !/^[\w./-]+$/.test(path))) return undefined;
  const hooks = [`${commonDirectory}/hooks`, ...customHookPaths.map((path) => joinPath(rootPath, path))];
  // `git status` refreshes the index, which runs this hook.
  return hooks.some((path) => workspace.exists(`${path}/post-index-change`)) ? undefined : gitDirectory;
}
