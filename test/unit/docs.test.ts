import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { redactApprovalDisplay } from "../../app/inspect/index.ts";
import { SEVERITIES } from "../../app/findings/codes.ts";
import { isAllowedUnasked, openCore, saveRule } from "./main/fixture.ts";

const ROOT = join(import.meta.dirname, "..", "..");
const readDocPage = (name: string) => readFileSync(join(ROOT, "docs", `${name}.md`), "utf8");

/** Returns the code spans of each cell, for each row of the table at `heading`. */
function parseDocTable(name: string, heading: RegExp) {
  const rows = readDocPage(name).split(heading)[1].split("\n\n")[0].split("\n").slice(2).filter(Boolean);
  expect(rows.length).toBeGreaterThan(2);
  return rows.map((row) =>
    row
      .split("|")
      .slice(1, -1)
      .map((cell) => Array.from(cell.matchAll(/`([^`]+)`/g), ([, code]) => code)),
  );
}

test("the documented rules allow and ask as their table says", async () => {
  for (const [[saved], allowed, asks] of parseDocTable("rules", /\| Saved /)) {
    const core = openCore();
    expect(await saveRule(core, core.request(saved), "similar")).toBe(true);
    for (const command of [...allowed, ...asks]) {
      expect([command, await isAllowedUnasked(core, core.request(command))]).toEqual([
        command,
        allowed.includes(command),
      ]);
    }
  }
});

test("the documented masks are the real ones", () => {
  for (const [[input], [display]] of parseDocTable("display", /\| Input +\| Display /))
    expect(redactApprovalDisplay(input)).toBe(display);
});

test("every finding of the analysis is documented with its severity", () => {
  for (const [code, severity] of Object.entries(SEVERITIES)) {
    expect(readDocPage("findings")).toMatch(new RegExp(`\`${code}\`[^|]*\\| ${severity} `));
  }
});
