import { expect, test } from "vitest";
import { readCases } from "../case-files.ts";
import { openRepositoryCore } from "./repository-fixture.ts";

test.each(readCases("repository-rules"))(
  "$kind: after a rule for $saved, $command is allowed: $allowed",
  async ({ files, saved, change, command, cwd, allowed }) => {
    const { save, runShell, getDecision } = openRepositoryCore(files);
    await save(saved);
    if (change) runShell(change);
    expect(await getDecision(command, { cwd })).toBe(allowed ? "allow" : "ask");
  },
);

const CONTEXTS = {
  same: {},
  subdirectory: { cwd: "src" },
  worktree: { cwd: "../worktree" },
  nested: { cwd: "vendor" },
  unlisted: { cwd: "../unlisted" },
  outside: { cwd: "../other" },
  codex: { agent: "codex" },
  copilot: { agent: "copilot" },
  session: { session: "other" },
  remote: { remote: true },
};

test.each([
  [{}, ["same", "subdirectory", "worktree", "codex", "session"]],
  [{ agents: "all" }, ["same", "subdirectory", "worktree", "codex", "copilot", "session"]],
  [{ agents: "one" }, ["same", "subdirectory", "worktree", "session"]],
  [{ sessionOnly: true }, ["same", "subdirectory", "worktree"]],
  [{ scopeKind: "directory" }, ["same", "codex", "session"]],
  [
    { scopeKind: "everywhere" },
    ["same", "subdirectory", "worktree", "nested", "unlisted", "outside", "codex", "session"],
  ],
])("a rule with the scope %j allows in %j", async (scope, expected) => {
  const { save, runShell, getDecision } = openRepositoryCore();
  runShell("git init -q vendor; mkdir ../unlisted ../other; cp ../worktree/.git ../unlisted/");
  expect(await save("report --weekly", "exact", scope)).toBe(true);
  const allowed = [];
  for (const [name, context] of Object.entries(CONTEXTS))
    if ((await getDecision("report --weekly", context)) === "allow") allowed.push(name);
  expect(allowed).toEqual(expected);
});

test("an exact rule with a caution stays bound, and asks whenever it would lose work", async () => {
  const { save, writeFile, decide, getDecision } = openRepositoryCore();
  expect(await save("git reset --hard", "exact", { scopeKind: "repository" })).toBe(false);
  expect(await save("git reset --hard", "exact")).toBe(true);
  expect(await getDecision("git reset --hard")).toBe("allow");
  expect(await getDecision("git reset --hard", { agent: "codex" })).toBe("ask");
  expect(await getDecision("git reset --hard", { cwd: "src" })).toBe("ask");
  writeFile("src/a.js", "changed\n");
  expect((await decide("git reset --hard")).hint).toContain("lose work");
});

const writeManifest = (scripts) => JSON.stringify({ scripts });

test.each([
  ["a rewritten file", { "run.sh": "date\n" }, "sh run.sh", { "run.sh": "uptime\n" }, "run.sh"],
  ["a file that was absent", {}, "sh run.sh", { "run.sh": "uptime\n" }, "run.sh"],
  ["a sourced file", { "run.sh": ". ./a.sh\n", "a.sh": "date\n" }, "sh run.sh", { "a.sh": "id\n" }, "a.sh"],
  [
    "a changed script",
    { "package.json": writeManifest({ test: "vitest" }) },
    "npm test",
    { "package.json": writeManifest({ test: "jest" }) },
    "test in package.json",
  ],
  [
    "a new pre script",
    { "package.json": writeManifest({ test: "vitest" }) },
    "npm test",
    { "package.json": writeManifest({ test: "vitest", pretest: "id" }) },
    "test in package.json",
  ],
  [
    "a script that was absent",
    { "package.json": writeManifest({}) },
    "npm run lint",
    { "package.json": writeManifest({ lint: "id" }) },
    "lint in package.json",
  ],
  [
    "a new prerequisite",
    { Makefile: "check: a\na:\n\tdate\n" },
    "make check",
    { Makefile: "check: a b\na:\n\tdate\nb:\n\tid\n" },
    "check in Makefile",
  ],
])("a rule asks once about %s", async (_name, files, command, changes, label) => {
  const { save, writeFile, decide, getDecision } = openRepositoryCore(files);
  await save(command);
  expect(await getDecision(command)).toBe("allow");
  for (const [path, content] of Object.entries(changes)) writeFile(path, content);
  expect(await getDecision(command)).toBe("ask");
  expect((await decide(command, {}, true)).hint).toContain(`${label} has changed`);
  expect(await getDecision(command)).toBe("allow");
});

test("another script or a dependency in package.json does not make a rule ask", async () => {
  const { save, writeFile, getDecision } = openRepositoryCore({
    "package.json": writeManifest({ test: "vitest" }),
  });
  await save("npm test");
  writeFile(
    "package.json",
    JSON.stringify({ dependencies: { a: "1" }, scripts: { dev: "vite", test: "vitest" } }),
  );
  expect(await getDecision("npm test")).toBe("allow");
});

test("an exact rule asks after its path became a link, or its script unreadable", async () => {
  const { save, runShell, getDecision } = openRepositoryCore({ "run.sh": "date\n" });
  for (const command of ["report notes.txt", "sh run.sh"]) await save(command, "exact");
  expect(await getDecision("report notes.txt")).toBe("allow");
  runShell("ln -s ../elsewhere.txt notes.txt; rm run.sh; mkfifo run.sh");
  expect(await getDecision("report notes.txt")).toBe("ask");
  expect(await getDecision("sh run.sh")).toBe("ask");
});

test("an exact rule asks once git would print a credential file", async () => {
  const { save, runShell, getDecision } = openRepositoryCore({ ".env": "DB_PASSWORD=made-up\n" });
  await save("git diff --cached", "exact");
  expect(await getDecision("git diff --cached")).toBe("allow");
  runShell("git rm -q --cached .env");
  expect(await getDecision("git diff --cached")).toBe("ask");
});
