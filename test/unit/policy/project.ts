import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll } from "vitest";
import type { StaticCommand } from "../../../app/languages/analyzer.ts";
import { analyzeBashScript } from "../../../app/languages/bash/analyzer.ts";
import { type CommandContext, matchCommandRules } from "../../../app/policy/command-rules.ts";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";
import type { Workspace } from "../../../app/workspace/workspace.ts";

/** On a busy machine, a real clock would make a check time out: an allow would fail, and an ask pass for that reason. */
const getFrozenTime = () => 0;

const temporaryDirectories: string[] = [];

/** Call it once in a test file that makes projects. */
export function removeProjectsAfterAll(): void {
  afterAll(() => {
    for (const path of temporaryDirectories.splice(0)) rmSync(path, { recursive: true, force: true });
  });
}

/**
 * Creates a workspace directory with `files`, next to one named `outside`. A content of `-> target` creates a
 * symbolic link.
 */
export function createProject(files: Record<string, string>): Workspace {
  const parent = mkdtempSync(join(tmpdir(), "plainsight-shell-"));
  temporaryDirectories.push(parent);
  mkdirSync(join(parent, "project"));
  for (const [name, content] of Object.entries({ "../outside/deep/notes.txt": "", ...files })) {
    const path = join(parent, "project", name);
    mkdirSync(dirname(path), { recursive: true });
    if (content.startsWith("-> ")) symlinkSync(content.slice(3), path);
    else writeFileSync(path, content);
  }
  return openWorkspace(join(parent, "project"), openLocalDisk(Infinity, getFrozenTime), parent)!;
}

export function runGit({ root }: Workspace, ...args: string[]): void {
  const env = { PATH: process.env.PATH, HOME: dirname(root), GIT_CONFIG_NOSYSTEM: "1" };
  const author = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com"];
  execFileSync("git", [...author, ...args], { cwd: root, env, stdio: "ignore" });
}

/** Returns the static commands that the app passes to rules and smart mode, or undefined if there is a warning. */
export function parseStaticCommands(command: string, { root }: Workspace): StaticCommand[] | undefined {
  const { findings, staticCommands } = analyzeBashScript(command, { cwd: root });
  return findings.some(({ severity }) => severity !== "note") ? undefined : staticCommands;
}

/** Returns the context of a request in the root of `workspace`, with no edit rule. */
export function createCommandContext({ root }: Workspace, getTime = getFrozenTime): CommandContext {
  return {
    cwd: root,
    projectRoot: root,
    openWorkspace: (directory) => openWorkspace(directory, openLocalDisk(Infinity, getTime)),
    isEditAllowed: () => false,
  };
}

/** Whether smart mode alone allows `command`. It ignores findings, because the proof must hold without them. */
export function isAllowedBySmartMode(command: string, workspace: Workspace, getTime?: () => number): boolean {
  const { staticCommands } = analyzeBashScript(command);
  const context = { ...createCommandContext(workspace, getTime), smartModeRoot: workspace.root };
  return staticCommands !== undefined && matchCommandRules([], staticCommands, context).isMatch;
}
