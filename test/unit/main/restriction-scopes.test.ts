import { describe, expect, test } from "vitest";
import { submitRequest } from "./fixture.ts";
import { expectMatches, openRestrictedCore } from "./restriction-fixture.ts";

describe("a path pattern", { timeout: 60_000 }, () => {
  test.each([
    ["*.sql", "rm -r db", "rm -r src"],
    ["db/migrations/", "touch db/migrations/2.sql", "touch backup/migrations/2.sql"],
    ["./db/**", "touch db/a", "touch dbx/a"],
    ["db/**/*.sql", "rm db/schema.sql", "rm backup/migrations/1.sql"],
    ["~/notes", "touch ~/notes/a", "touch notes"],
    ["link", "touch db/a", "touch src/b"],
  ])("%s matches `%s`, and not `%s`", (pattern, certain, none) =>
    expectMatches(pattern, { certain: [certain], none: [none] }, "ln -s db link"),
  );

  test("does not match the project's own name or an ancestor's", async () => {
    const { cwd, restrict, getMatch } = await openRestrictedCore("absent");
    const [parentName, name] = cwd.split("/").slice(-2);
    for (const pattern of [parentName, name, `${name}/db`]) await restrict(pattern, { kind: "path" });
    expect(await getMatch("touch src/b.js")).toBe("none");
    expect(await getMatch(`touch src/${name}`)).toBe("certain");
    expect(await getMatch("touch db/b.sql")).toBe("certain");
  });
});

describe("a project's rule", { timeout: 60_000 }, () => {
  async function openProjectCore(kind: string, text: string) {
    const fixture = await openRestrictedCore(
      "absent",
      "git init -q ../other && mkdir -p ../other/migrations ../plain && ln -s $PWD/db ../other/link",
    );
    const { entry, withdraw } = await submitRequest(fixture.core, fixture.buildRequest("mytool"));
    await fixture.core.ruleEditor.saveRestriction({ effect: "deny", kind, text, reason: "" }, entry);
    withdraw();
    return fixture;
  }

  test.each(["../other", "../plain"])("applies to a command from %s that enters the project", async (cwd) => {
    const { getMatch } = await openProjectCore("command", "git push --force");
    for (const command of [
      "git -C /project push --force",
      "cd /project/src && git push --force",
      "git -C ../worktree push --force",
      "git -C ../other/link push --force",
      "git --git-dir=/project/.git push --force",
      "GIT_DIR=/project/.git git push --force",
      "env -C /project git push --force",
    ])
      expect.soft(await getMatch(command, { cwd }), command).toBe("certain");
    expect(await getMatch("git push --force", { cwd })).toBe("none");
    expect(await getMatch("git -C /project push", { cwd })).toBe("none");
  });

  test("applies to a tool that is given one of the project's paths", async () => {
    const { getMatch } = await openProjectCore("tool", "mcp__files__*");
    const call = (path: string) => ({ tool_name: "mcp__files__read_file", tool_input: { path } });
    expect(await getMatch(call("/project/db/schema.sql"), { cwd: "../other" })).toBe("certain");
    expect(await getMatch(call("./notes.txt"), { cwd: "../other" })).toBe("none");
  });

  test("applies to the project's paths from elsewhere", async () => {
    const { getMatch } = await openProjectCore("path", "migrations");
    const write = (path: string) => ({ tool_name: "Write", tool_input: { file_path: path, content: "y" } });
    for (const body of [
      "rm -r /project/db",
      "rm link/migrations/1.sql",
      "rm ../worktree/db/migrations/1.sql",
      "rm -rf /project/..",
      write("/project/db/migrations/2.sql"),
    ])
      expect.soft(await getMatch(body, { cwd: "../other" }), JSON.stringify(body)).toBe("certain");
    for (const body of [
      "rm -r migrations",
      "cp /project/db/schema.sql migrations/",
      write("/project/src/b.js"),
    ])
      expect.soft(await getMatch(body, { cwd: "../other" }), JSON.stringify(body)).toBe("none");
  });
});
