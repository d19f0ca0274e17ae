import { expect, test } from "vitest";
import { SessionTree } from "../../../app/cli/acp/session-tree.ts";

function createTree() {
  const tree = new SessionTree();
  tree.startSession("root", "/p");
  const runCommand = (sessionId: string, command: string) => {
    tree.applyCall(sessionId, { toolCallId: "earlier", rawInput: { command } });
    tree.endCall(sessionId, "earlier");
  };
  const getDirectory = (sessionId: string, callId = "next") => {
    const { cwd, mayHaveMoved } = tree.locateCall(sessionId, callId);
    return mayHaveMoved ? undefined : cwd;
  };
  return { tree, runCommand, getDirectory };
}

test.each([
  "cd docs",
  "cd",
  "make && cd /p/docs",
  "pushd docs >/dev/null",
  "popd",
  "A=1 c\\d docs",
  "'c'\"d\" docs",
  "$'\\x63d' docs",
  "{cd,docs}",
  "builtin cd docs",
  "command -- cd docs",
  "time cd docs",
  "! cd docs",
  "$GO docs",
  "if true; then { cd docs; } >log; fi",
  "for d in *; do cd $d; done",
  "case a in a) cd docs;; esac",
  "go() { cd docs; }; go",
  "true | cd docs",
  "source env.sh",
  ". ./env.sh",
  'eval "$(tool init)"',
  "echo ${ cd docs; }",
  "..",
  "docs/",
  "echo 'unterminated",
  "{ ".repeat(50_000),
])("the directory is unknown after command %#", (command) => {
  const { runCommand, getDirectory } = createTree();
  runCommand("root", command);
  expect(getDirectory("root")).toBeUndefined();
});

test.each([
  "cd /p && npm test",
  "(cd docs && make)",
  "echo $(cd docs; pwd)",
  "bash -c 'cd docs'",
  "git commit -m 'cd to the source' .",
  "cat <<EOF\ncd docs\nEOF",
  "[ -f a ] && ./run.sh",
  "command -v node",
])("the directory is still known after %j", (command) => {
  const { runCommand, getDirectory } = createTree();
  runCommand("root", command);
  expect(getDirectory("root")).toBe("/p");
});

test("an unfinished call affects the others but not itself, and a rejected one affects none", () => {
  const { tree, getDirectory } = createTree();
  tree.applyCall("root", { toolCallId: "worktree", name: "EnterWorktree" });
  expect([getDirectory("root", "worktree"), getDirectory("root")]).toEqual(["/p", undefined]);
  tree.endCall("root", "worktree", { isRejected: true });
  expect(getDirectory("root")).toBe("/p");
});

test("a subagent inherits its parent's directory, until its own is reported", () => {
  const { tree, runCommand, getDirectory } = createTree();
  tree.updateSubagent("root", "child", undefined);
  tree.updateSubagent("child", "grandchild", undefined);
  expect([tree.getRootId("grandchild"), getDirectory("grandchild")]).toEqual(["root", "/p"]);
  runCommand("root", "cd docs");
  expect(getDirectory("grandchild")).toBeUndefined();
  tree.updateSubagent("root", "child", "/p/docs");
  tree.updateSubagent("root", "child", undefined);
  expect([getDirectory("root"), getDirectory("grandchild")]).toEqual([undefined, "/p/docs"]);
  tree.updateSubagent("root", "child", null);
  expect(getDirectory("grandchild")).toBeUndefined();
});
