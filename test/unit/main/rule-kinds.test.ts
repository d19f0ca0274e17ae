import { expect, test } from "vitest";
import { answerHook } from "../../../main/server/hooks.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

const writeFile = (path) => ({
  tool_name: "Write",
  tool_input: { file_path: `/project/${path}`, content: "2\n" },
});
const callTool = (tool_name, tool_input = {}) => ({ tool_name, tool_input });

test("an edit rule covers ordinary files in this session, and nothing that decides what runs", async () => {
  const { save, runShell, getDecision } = openRepositoryCore({ "run.sh": "date\n" });
  runShell(
    "git init -q vendor; ln -s ../outside.txt link.txt; ln -s package.json alias.txt; echo 1 > draft.md",
  );
  await save("sh run.sh");
  expect(await save(writeFile("src/a.js"))).toBe(true);
  for (const path of ["src/a.js", "docs/new.md"]) expect(await getDecision(writeFile(path))).toBe("allow");
  for (const command of ["sed -i 's/1/2/' src/a.js", "cat > src/b.js <<'EOF'\n2\nEOF"])
    expect([command, await getDecision(command)]).toEqual([command, "allow"]);
  expect(await getDecision(writeFile("src/a.js"), { session: "other" })).toBe("ask");
  expect(await getDecision("sed -i 's/date/id/' run.sh")).toBe("ask");
  const protectedPaths = [
    ".env .git/config .gitattributes .claude/commands/a.md .vscode/settings.json .github/workflows/ci.yml",
    "package.json web/Makefile run.sh ../outside.txt link.txt alias.txt vendor/a.js draft.md",
  ].flatMap((paths) => paths.split(" "));
  for (const path of protectedPaths)
    expect([path, await getDecision(writeFile(path))]).toEqual([path, "ask"]);
});

test("a tool rule covers one tool, and a fetch rule one host", async () => {
  const { save, getDecision } = openRepositoryCore();
  await save(callTool("mcp__db__query", { sql: "SELECT 1" }));
  await save(callTool("WebFetch", { url: "https://docs.example/a", prompt: "Summarize" }));
  expect(await getDecision(callTool("mcp__db__query", { sql: "SELECT 2" }))).toBe("allow");
  expect(await getDecision(callTool("mcp__db__query", { sql: "DROP TABLE users" }))).toBe("ask");
  expect(await getDecision(callTool("mcp__db__reset"))).toBe("ask");
  expect(await getDecision(callTool("WebFetch", { url: "https://docs.example/b?page=2" }))).toBe("allow");
  for (const url of [
    "https://docs.example.evil.example/",
    "https://docs.example@evil.example/",
    "https://docs.example:81/",
  ])
    expect([url, await getDecision(callTool("WebFetch", { url }))]).toEqual([url, "ask"]);
});

test("a rule does not extend to an unknown wrapper, or to an abbreviation of an excluded option", async () => {
  const { save, getDecision } = openRepositoryCore();
  await save("git add src");
  await save("git add --forc README.md");
  expect(await getDecision("git add README.md")).toBe("allow");
  expect(await getDecision("rtk git add README.md")).toBe("ask");
  expect(await getDecision("git add --forc README.md src")).toBe("ask");
});

test.each([
  ["git push --force", "git push --force origin main", "deny"],
  ["git push --force", "git -C . push origin main -fu", "deny"],
  ["git push --force", "ls && timeout 5 sh -c 'env A=1 /usr/bin/git push -f'", "deny"],
  ["git push --force", "npm run ship", "deny"],
  ["git push --force", "python3 -c 'import os; os.system(\"git push -f\")'", "deny"],
  ["git push --force", "rtk git push --forc origin main", "deny"],
  ["git commit --no-verify", "git commit --no-veri -m fix", "deny"],
  ["git push", "rtk git push", "deny"],
  ["git push", "man git push", "ask"],
  ["git push --force", "git push", "ask"],
  ["git push", "git stash push", "ask"],
  ["git push", "git commit -m push", "ask"],
  ["git push", "echo git push", "ask"],
  ["prisma migrate *", "npx prisma@latest migrate dev", "deny"],
  ["rm *.db", "rm -f a.txt data/shop.db", "deny"],
])("with a deny rule for %j, %j gives %s", async (pattern, command, decision) => {
  const { restrict, getDecision } = openRepositoryCore({
    "package.json": '{"scripts": {"ship": "git push -f"}}',
  });
  await restrict(pattern);
  expect(await getDecision(command)).toBe(decision);
});

test("a deny rule outranks an allow, gives its reason, and applies to remote and screened requests", async () => {
  const { core, save, restrict, decide, buildRequest, getDecision } = openRepositoryCore();
  await save("git fetch", "exact");
  await restrict("git fetch", { reason: "We are offline" });
  expect(await decide("git fetch")).toMatchObject({
    decision: "deny",
    by: "rule",
    reason: expect.stringContaining("We are offline"),
  });
  expect(await getDecision("git fetch", { remote: true })).toBe("deny");
  expect(await getDecision("git fetch", { hook: { onlyIfFlagged: true } })).toBe("deny");
  expect(await core.approvals.screenCall(buildRequest("git fetch"))).toEqual({ decision: "ask" });
});

test("the watch hook applies only rules to an MCP call, and denies for VS Code", async () => {
  const { core, restrict, buildRequest } = openRepositoryCore();
  const postWatchedCall = async (call) => {
    const body = { hook_event_name: "PreToolUse", session_id: "s", cwd: buildRequest("ls").cwd, ...call };
    const answer = await answerHook(core, "claude-code", {
      body,
      query: new URLSearchParams("watch"),
      remote: false,
    });
    return answer?.hookSpecificOutput;
  };
  const mcpCall = callTool("mcp__mail__send", { subject: "a\u202eb" });
  expect(await postWatchedCall(mcpCall)).toBeUndefined();
  await restrict("mcp__mail__*", { kind: "tool" });
  expect(await postWatchedCall(mcpCall)).toMatchObject({ permissionDecision: "ask" });

  await restrict("git fetch", { reason: "We are offline" });
  const vsCodeCall = {
    ...callTool("run_in_terminal", { command: "git fetch" }),
    timestamp: "2026-01-01T00:00:00Z",
  };
  expect(await postWatchedCall(vsCodeCall)).toMatchObject({
    permissionDecision: "deny",
    permissionDecisionReason: expect.stringContaining("We are offline"),
  });
  expect((await core.history.search({})).entries).toMatchObject([
    { text: "git fetch", ending: "denied", by: "rule" },
  ]);
});

test("a hint does not quote a program name of many kilobytes", async () => {
  const { save, decide } = openRepositoryCore();
  await save("git add .");
  expect((await decide(`git add . && ${"x".repeat(5000)}`)).hint).toMatch(/did not apply: …\.$/);
});

test("an always-ask rule outranks smart mode, and path and tool patterns match", async () => {
  const { core, restrict, decide, getDecision } = openRepositoryCore();
  core.settings.applyChange({ smartMode: true });
  await restrict("cat README.md", { effect: "ask", reason: "It is private" });
  await restrict("migrations", { kind: "path" });
  await restrict("mcp__mail__*", { kind: "tool" });
  expect((await decide("cat README.md")).hint).toContain("It is private");
  expect(await getDecision("cat src/a.js")).toBe("allow");
  expect(await getDecision(writeFile("db/migrations/1.sql"))).toBe("deny");
  expect(await getDecision("cd db && echo a > migrations/1.sql")).toBe("deny");
  expect(await getDecision(writeFile("db/migrations.md"))).toBe("ask");
  expect(await getDecision(callTool("mcp__mail__send"))).toBe("deny");
  await expect(restrict("mysql -phunter22")).rejects.toThrow("secret");
});

test("a deny rule for a path matches a change that reaches it through a link", async () => {
  const { restrict, runShell, getDecision } = openRepositoryCore({ "db/migrations/1.sql": "1\n" });
  runShell("ln -s db/migrations latest");
  await restrict("migrations", { kind: "path" });
  expect(await getDecision(writeFile("latest/1.sql"))).toBe("deny");
  expect(await getDecision("echo 2 > latest/1.sql")).toBe("deny");
  expect(await getDecision(writeFile("src/a.js"))).toBe("ask");
});
