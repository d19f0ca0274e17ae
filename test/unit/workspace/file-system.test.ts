import { describe, expect, test } from "vitest";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import { createProject, removeProjectsAfterAll } from "../policy/project.ts";

removeProjectsAfterAll();

describe("a workspace on the file system", () => {
  const workspace = createProject({
    "src/a.ts": "text",
    "../project-two/a.ts": "",
    "../alias": "-> project",
    in: "-> src",
    out: "-> ../outside/deep",
    dangling: "-> ../outside/not-yet",
    chain: "-> out",
    loop: "-> loop",
  });

  test.each([
    ".",
    "",
    "src/a.ts",
    "in/a.ts",
    "new/deep/file",
    "src/../in",
    "../project/src",
    "../alias/src",
    "src/a.ts/x",
  ])("contains %j", (path) => expect(workspace.contains(path)).toBe(true));

  test.each([
    "..",
    "/",
    "../project-two/a.ts",
    "out",
    "out/new/file",
    "out/..",
    "out/../src",
    "new/../out",
    "new/../../outside",
    "dangling",
    "chain/notes.txt",
    "loop",
    "a\0b",
    "/proc/self/cwd",
  ])("does not contain %j", (path) => expect(workspace.contains(path)).toBe(false));

  test("is the same workspace when reached through a link", () => {
    expect(openWorkspace(`${workspace.root}/../alias`)?.root).toBe(workspace.root);
  });

  test("lists and reads what is there", () => {
    const { disk, root } = workspace;
    expect(disk.listDirectory(`${root}/in`, 10)?.entries).toEqual([{ name: "a.ts", kind: "file" }]);
    expect(disk.readText(`${root}/in/a.ts`)).toBe("text");
    expect(disk.listDirectory(`${root}/src/a.ts`, 10)).toBeUndefined();
    expect([disk.readText(`${root}/src`), disk.readText(`${root}/missing`)]).toEqual([undefined, undefined]);
  });

  test("must be an absolute path to a directory that exists", () => {
    for (const cwd of ["", ".", "src", `${workspace.root}/missing`, `${workspace.root}/src/a.ts`, "/a\0"])
      expect(openWorkspace(cwd)).toBeUndefined();
  });
});
