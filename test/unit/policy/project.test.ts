import { describe, expect, test } from "vitest";
import { parseHookEvent } from "../../../app/agents/hooks.ts";
import { getSmartModeRoot } from "../../../app/policy/project.ts";
import { locateProject } from "../../../app/workspace/project.ts";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import { createTestRepository } from "../test-repository.ts";

function createLayout() {
  const repository = createTestRepository();
  repository.runShell(`
    git worktree add -q ../wörktree
    git init -q nested
    git init -q ../other && git -C ../other commit -qm First --allow-empty
    git -c protocol.file.allow=always submodule add -q ../other module
    mkdir ../pointer ../link ../copy ../plain
    echo "gitdir: $PWD/.git" > ../pointer/.git
    ln -s "$PWD/.git" ../link/.git
    cp ../wörktree/.git ../copy/.git
  `);
  return {
    ...repository,
    home: openWorkspace(repository.home)!.root,
    cwd: openWorkspace(repository.cwd)!.root,
  };
}

describe("locateProject", () => {
  test("gives a repository's id only to the working trees that it lists", () => {
    const { home, cwd } = createLayout();
    const locate = (path: string) => locateProject(openWorkspace(`${home}/${path}`)!, home);
    const repositoryId = `${cwd}/.git`;
    expect(locate("project/src")).toEqual({ directory: `${cwd}/src`, root: cwd, repositoryId });
    expect(locate("wörktree/src")).toMatchObject({ root: `${home}/wörktree`, repositoryId });
    expect(locate("project/nested").repositoryId).toBe(`${cwd}/nested/.git`);
    expect(locate("project/module").repositoryId).toBe(`${cwd}/.git/modules/module`);
    for (const name of ["pointer", "link", "copy", "plain"])
      expect(locate(name)).toEqual({ directory: `${home}/${name}`, root: `${home}/${name}` });
  });

  test("ignores a repository at the home directory or above it", () => {
    const workspace = openWorkspace(`${createTestRepository().cwd}/src`)!;
    for (const home of [workspace.root, workspace.resolve("..")!])
      expect(locateProject(workspace, home)).toEqual({ directory: workspace.root, root: workspace.root });
  });
});

describe("getSmartModeRoot", () => {
  test("is the session's project, and never one that the model picks", () => {
    const { home, cwd } = createLayout();
    const getRoot = (agent: string, sessionCwd: string | undefined, input: object, fields = {}) => {
      const event = parseHookEvent(
        agent,
        {
          hook_event_name: agent === "gemini" ? "BeforeTool" : "PermissionRequest",
          tool_name: ["qwen", "gemini"].includes(agent) ? "run_shell_command" : "Bash",
          tool_input: { command: "ls", ...input },
          cwd: sessionCwd,
          ...fields,
        },
        new URLSearchParams(),
      );
      return getSmartModeRoot(event.request, openWorkspace, home);
    };
    for (const [agent, name] of Object.entries({ codex: "workdir", qwen: "directory", gemini: "dir_path" })) {
      expect(getRoot(agent, `${cwd}/src`, {})).toBe(cwd);
      expect(getRoot(agent, cwd, { [name]: "src" })).toBe(cwd);
      expect(getRoot(agent, cwd, { [name]: "../wörktree" })).toBe(`${home}/wörktree`);
      for (const path of ["../other", "../copy", "../pointer", ".."])
        expect(getRoot(agent, cwd, { [name]: path })).toBeUndefined();
      expect(getRoot(agent, home, { [name]: "project" })).toBeUndefined();
      expect(getRoot(agent, undefined, { [name]: cwd })).toBeUndefined();
    }
    const buildTranscriptField = (directory: string) => ({
      transcript_path: `${home}/.claude/projects/${directory.replaceAll(/[^\da-z]/gi, "-")}/1.jsonl`,
    });
    expect(getRoot("claude-code", `${cwd}/src`, {}, buildTranscriptField(cwd))).toBe(cwd);
    expect(getRoot("claude-code", cwd, {}, buildTranscriptField(home))).toBeUndefined();
  });

  test("takes a Codex session's directory from its transcript, since `cwd` is the call's", () => {
    const { home, cwd, writeFile } = createLayout();
    writeFile("../rollout.jsonl", `${JSON.stringify({ type: "session_meta", payload: { id: "1", cwd } })}\n`);
    const getRoot = (directory: string, transcriptPath: string | null) => {
      const call = { tool_name: "Bash", tool_input: { command: "ls" }, cwd: directory };
      const payload = { ...call, hook_event_name: "PermissionRequest", transcript_path: transcriptPath };
      const { request } = parseHookEvent("codex", payload, new URLSearchParams());
      return getSmartModeRoot(request, openWorkspace, home);
    };
    expect(getRoot(`${cwd}/src`, `${home}/rollout.jsonl`)).toBe(cwd);
    expect(getRoot(`${home}/other`, `${home}/rollout.jsonl`)).toBeUndefined();
    expect(getRoot(cwd, `${cwd}/README.md`)).toBeUndefined();
    expect(getRoot(cwd, null)).toBeUndefined();
  });

  test("is undefined for the home directory and its ancestors, wherever they are", () => {
    const { cwd } = createTestRepository();
    const request = { subject: { kind: "shell", text: "ls" }, cwd } as const;
    expect(getSmartModeRoot(request, openWorkspace, cwd)).toBeUndefined();
    expect(getSmartModeRoot(request, openWorkspace, `${cwd}/src`)).toBeUndefined();
  });
});
