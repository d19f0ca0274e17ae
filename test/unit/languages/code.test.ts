import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { inspect } from "../../../app/inspect/index.ts";
import { analyzeScript, findAnalyzer } from "../../../app/languages/registry.ts";
import { getPropertyTestOptions } from "../property-options.ts";
import { buildTestView, toRequest } from "../view/fixture.ts";
import { CODE_SAMPLES } from "./code-samples.ts";

const analyzeCode = (language: string, text: string) => analyzeScript(findAnalyzer(language)!, text);
const listNames = (references: { name: string }[]) => references.map(({ name }) => name);

describe.each(Object.entries(CODE_SAMPLES))("%s", (language, samples) => {
  const rows = Object.entries(samples).flatMap(([code, texts]) => texts.map((text) => [code, text]));

  test.each(rows)("%s: %s", (expectedCode, text) => {
    const warnings = inspect(text, { language }).findings.filter(({ severity }) => severity !== "note");
    const mostSevere = warnings.filter(({ severity }) => severity === warnings[0].severity);
    if (expectedCode === "quiet") expect(warnings).toEqual([]);
    else expect(mostSevere.map(({ code }) => code)).toContain(expectedCode);
  });

  test("a mutated sample never throws, and its spans are within the text", () => {
    const pieces = rows.flatMap(([, text]) => text.match(/\w+|[^]/g)!);
    const mutations = fc
      .tuple(
        fc.constantFrom(...rows.map(([, text]) => text)),
        fc.nat(80),
        fc.nat(9),
        fc.array(fc.constantFrom(...pieces)),
      )
      .map(
        ([text, offset, length, inserted]) =>
          text.slice(0, offset) + inserted.join("") + text.slice(offset + length),
      );
    fc.assert(
      fc.property(mutations, (text) => {
        const { error, findings, tokens, programs, deletes, staticCommands } = analyzeCode(language, text);
        expect(error).toBeUndefined();
        if (language !== "bash") expect(staticCommands).toBeUndefined();
        const spans = [...findings, ...tokens, ...programs, ...deletes];
        expect(spans.filter(({ start, end }) => !(start >= 0 && start <= end && end <= text.length))).toEqual(
          [],
        );
      }),
      getPropertyTestOptions(400),
    );
  });
});

test("lists the effects of code", () => {
  const { programs, writes, deletes, hosts, tokens } = analyzeCode(
    "python",
    `os.system("make all"); open("a.txt", "w"); os.remove("b.txt"); requests.get("https://example.com/a")`,
  );
  expect([programs, writes, deletes, hosts].map(listNames)).toEqual([
    ["make"],
    ["a.txt"],
    ["b.txt"],
    ["example.com"],
  ]);
  expect(tokens[0]).toEqual({ start: 10, end: 20, role: "string" });
});

test("a finding in nested code has its span in the outer text", () => {
  const command = `cd /tmp && python3 -c "import os; os.system(\\"rm -rf /usr\\")"`;
  const { start, end } = inspect(command).findings[0];
  expect(command.slice(start, end)).toBe("/usr");
});

test("an encoded PowerShell command is decoded and analyzed", () => {
  const encoded = Buffer.from("Format-Volume D", "utf16le").toString("base64");
  expect(inspect(`pwsh -EncodedCommand ${encoded}`).findings.map(({ code }) => code)).toContain("disk");
});

test("code that is too long to parse says so, and is scanned for dangerous names", () => {
  const { findings } = analyzeCode("python", `${"a = 1\n".repeat(50_000)}shutil.rmtree(a)`);
  expect(findings.map(({ type }) => type)).toEqual(["code-too-long", "unparsed-dangerous-name"]);
});

test.each([
  ["db__run", { sql: "DROP TABLE users" }, "database"],
  ["db__run", { query: "delete from users" }, "database"],
  ["db__run", { statements: ["select 1", "truncate table users"] }, "database"],
  ["box__run", { code: "import shutil\nshutil.rmtree('/')" }, "delete-vital"],
  ["box__run", { language: "powershell", script: "ri ~ -r" }, "delete-vital"],
  ["box__run", { command: "git reset --hard" }, "git-discard"],
  ["box__run", { command: ["rm", "-rf", "build"] }, "delete-recursive"],
  ["box__run", { code: "it's SAVE20" }, undefined],
  ["wiki__ask", { query: "delete from an array in place" }, undefined],
  ["wiki__ask", { query: "how to DROP TABLE users safely" }, undefined],
  ["web__search", { query: "drop table postgres" }, undefined],
  ["chat__post", { text: "DROP TABLE users" }, undefined],
])("the tool %s with %j has the finding %s", (name, input, expectedCode) => {
  const { card } = buildTestView(toRequest({ tool_name: `mcp__${name}`, tool_input: input }));
  expect(card.findings.find(({ severity }) => severity !== "note")?.code).toBe(expectedCode);
});

test.each([
  ["python", "import os\nprint(os.environ['API_KEY'])", true],
  ["javascript", "console.log(`key: ${process.env.API_KEY}`)", true],
  ["python", "import os\nprint(len(os.environ['API_KEY']))", false],
  ["javascript", "console.log(!!process.env.API_KEY)", false],
])("a secret variable is reported only if %s prints its value: %s", (language, text, isReported) => {
  expect(inspect(text, { language }).findings.some(({ severity }) => severity === "caution")).toBe(
    isReported,
  );
});
