import { expect, test } from "vitest";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { matchesAgentAskRule } from "../../../app/policy/agent-ask-rules.ts";
import type { Workspace } from "../../../app/workspace/workspace.ts";
import { createProject, removeProjectsAfterAll } from "./project.ts";

removeProjectsAfterAll();

const ASK_SETTINGS = '{"permissions": {"ask": ["Bash(ls:*)"]}}';

/** The home directory is `../home`, and managed settings are read from `../system`. */
function matchesRule(files: Record<string, string>, text: string, fields = {}, variables = {}): boolean {
  const project = createProject({
    "src/a.ts": "",
    "private/plan.md": "",
    "plan.md": "-> private/plan.md",
    ...files,
  });
  const redirect = (path: string): string =>
    path.replace(/^(?=\/(?:etc|Library)\/)/, `${project.root}/../system`);
  const workspace: Workspace = {
    ...project,
    resolve: (path) => project.resolve(redirect(path)),
    disk: {
      ...project.disk,
      listDirectory: (path, maxEntries) => project.disk.listDirectory(redirect(path), maxEntries),
    },
  };
  const request = {
    subject: { kind: "shell", text },
    agent: "claude-code",
    cwd: project.root,
    ...fields,
  } as const;
  const commands = analyzeBashScript(text).staticCommands!;
  return matchesAgentAskRule(request, commands, workspace, project.resolve("../home")!, variables);
}

test.each([
  ["Bash", "ls", true],
  ["Bash(*)", "ls", true],
  ["*", "ls", true],
  ["Bash(git diff:*)", "git diff", true],
  ["Bash(git diff *)", "ls && git  'diff' src | head", true],
  ["Bash(git diff:*)", "timeout 5 git diff", true],
  ["Bash(git diff:*)", "git -C src --no-pager diff", true],
  ["Bash(git * main)", "git log main", true],
  ["Bash(git diff:*)", "git log", false],
  ["Bash(git diff)", "git diff src", false],
  ["Bash(ls *)", "lsof", false],
  ["Bash(run_in_background:true)", "ls", false],
  ["Edit", "ls", false],
  ["Read", "cat src/a.ts", true],
  ["Read(./private/**)", "cat private/plan.md", true],
  ["Read(./private/**)", "cd private && cat p*", true],
  ["Read(/private/**)", "cat plan.md", true],
  ["Read(private)", "grep -r launch .", true],
  ["Read(*.md)", "timeout 5 rg launch", true],
  ["Read(//**/private/*.md)", "head private/plan.md", true],
  ["Read(./private/**)", "grep -r launch src", false],
  ["Read(~/private/**)", "cat private/plan.md", false],
  ["Read(.env)", "rg launch", false],
])("the rule %s and `%s`: %s", (rule, command, expected) => {
  const settings = JSON.stringify({ permissions: { ask: [rule], allow: ["Bash"] } });
  expect(matchesRule({ ".claude/settings.json": settings }, command)).toBe(expected);
});

test.each([
  "../home/.claude/settings.json",
  "../home/.claude/remote-settings.json",
  ".claude/settings.local.json",
  "../system/etc/claude-code/managed-settings.json",
  "../system/etc/claude-code/managed-settings.d/10-team.json",
])("reads %s", (path) => {
  expect(matchesRule({ [path]: ASK_SETTINGS }, "ls")).toBe(true);
  expect(matchesRule({ [path]: ASK_SETTINGS }, "pwd")).toBe(false);
  expect(matchesRule({ [path]: ASK_SETTINGS }, "ls", { agent: "codex" })).toBe(false);
});

test("reads a settings directory that the environment or the payload names", () => {
  const files = { "../home/work/settings.json": ASK_SETTINGS };
  expect(matchesRule(files, "ls")).toBe(false);
  expect(matchesRule(files, "ls", {}, { CLAUDE_CONFIG_DIR: "~/work" })).toBe(true);
  expect(matchesRule(files, "ls", { hook: { configDirectory: "../home/work" } })).toBe(true);
});

test.each([
  ['\ufeff// Team rules\n{"permissions": {"deny": ["Bash(ls)",]}}', true],
  ['\ufeff// Team rules\n{"permissions": {"deny": ["Bash(rm:*)",]}}', false],
  ['{"permissions": {"ask": ["Bash(run_in_background:true)"]}}', true],
  ['{"permissions": ', true],
  ['{"permissions": {"ask": [1]}}', true],
  ["", false],
])("the settings %j: %s", (settings, expected) => {
  const fields = { arguments: { run_in_background: true } };
  expect(matchesRule({ ".claude/settings.json": settings }, "ls", fields)).toBe(expected);
});

test("a settings file that cannot be read is a match", () => {
  expect(matchesRule({ ".claude/settings.json/file": "" }, "ls")).toBe(true);
});
