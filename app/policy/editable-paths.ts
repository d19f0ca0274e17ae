import { AGENT_DIRECTORIES } from "../analysis/paths/agent-paths.ts";
import { assessPath } from "../analysis/paths/path-rules.ts";
import { isWithin } from "../text/paths.ts";
import { combinePatterns } from "../text/wildcards.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Files that decide what runs later, as lower-case paths relative to the project. */
const PROTECTED_PATH = combinePatterns(
  // Git's own files and hooks
  /(?:^|\/)\.(?:git|gitattributes|gitmodules|gitignore|githooks|husky|pre-commit-config\.ya?ml)(?:\/|$)/,
  /(?:^|\/)\.?lefthook[\w.-]*$/,
  // Editor and agent settings
  /(?:^|\/)\.(?:vscode|idea|zed|cursor|windsurf|devcontainer|agents|editorconfig|cursorrules|nvim\.lua|exrc)(?:\/|$)/,
  /\.code-workspace$|(?:^|\/)(?:agents|claude|claude\.local|gemini|qwen|copilot-instructions)\.md$/,
  // CI workflows
  /(?:^|\/)\.(?:github\/(?:workflows|actions)|(?:gitea|forgejo)\/workflows|circleci|buildkite|woodpecker)(?:\/|$)/,
  /(?:^|\/)(?:\.(?:gitlab-ci|travis|drone|woodpecker)|(?:azure|bitbucket)-pipelines|cloudbuild)\.ya?ml$|(?:^|\/)jenkinsfile$/,
  // Task definitions and installed programs
  /(?:^|\/)(?:(?:package|composer|turbo|deno)\.jsonc?|(?:gnu)?makefile|\.?justfile|rakefile|taskfile\.ya?ml|tox\.ini)$/,
  /\.(?:mk|just)$|(?:^|\/)(?:\.?mise[\w.]*|pyproject|bunfig)\.toml$|(?:^|\/)(?:pnpm-workspace\.yaml|\.yarnrc(?:\.yml)?)$/,
  /(?:^|\/)(?:\.?mise|\.?mise-tasks|\.cargo|node_modules|\.?venv)\//,
);

/** Whether no edit rule may cover `path`, judged by its name alone. `path` is absolute, and lies in `root`. */
export function isProtectedPath(path: string, root: string): boolean {
  const segments = path
    .slice(root.length + 1)
    .toLowerCase()
    .split("/");
  return (
    PROTECTED_PATH.test(segments.join("/")) ||
    segments.some((name, index) => AGENT_DIRECTORIES.test(`${segments[index - 1] ?? ""}/${name}`)) ||
    assessPath(path, "write").length > 0
  );
}

/** Returns the real path of `path` if an edit rule for the project at `workspace.root` covers it. */
export function resolveEditablePath(path: string, workspace: Workspace): string | undefined {
  const { root } = workspace;
  const realPath = workspace.resolve(path);
  if (realPath === undefined || realPath === root || !isWithin(realPath, root) || path.includes("/~/"))
    return undefined;
  if (isProtectedPath(realPath, root) || (isWithin(path, root) && isProtectedPath(path, root)))
    return undefined;
  for (let end = realPath.lastIndexOf("/"); end > root.length; end = realPath.lastIndexOf("/", end - 1))
    if (workspace.disk.exists(`${realPath.slice(0, end)}/.git`)) return undefined;
  return realPath;
}
