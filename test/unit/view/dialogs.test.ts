import fc from "fast-check";
import { expect, test } from "vitest";
import { buildTestView, toRequest } from "./fixture.ts";

const TOKEN = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
const OTHER_TOKEN = `ghp_${"z9Y8x7W6v5U4".repeat(3)}`;

const buildPlanView = (plan: string) =>
  buildTestView(toRequest({ tool_name: "ExitPlanMode", tool_input: { plan } }));
const joinRows = (rows) => rows.map(({ runs }) => runs.map(({ text }) => text).join("")).join("\n");

function buildQuestionView(question: string, options: object[]) {
  const tool_input = { questions: [{ question, header: "Pick", options }] };
  return buildTestView(toRequest({ tool_name: "AskUserQuestion", tool_input }));
}

test("a plan's lines are styled by their structure", () => {
  const styledLines = [
    ["# Title", "title"],
    ["### Part", "subtitle"],
    ["#hashtag", "paragraph"],
    ["1. Step", "list-item"],
    ["    - Nested", "list-item"],
    ["> Quote", "quote"],
    ["````md", "code-block"],
    ["```", "code-block"],
    ["# Comment", "code-block"],
    ["````", "code-block"],
    ["", "paragraph"],
    ["    indented", "code-block"],
    ["| a | b |", "code-block"],
    ["```span``` and text", "paragraph"],
  ];
  const plan = styledLines.map(([line]) => line).join("\n");
  const { rows, lines, transcript } = buildPlanView(plan);
  expect(rows.map(({ style }, index) => [lines[index], style])).toEqual(styledLines);
  expect(transcript).toBe(plan);
});

test("no Markdown syntax removes a character of a plan", () => {
  const fragments = [
    "# ",
    "- ",
    "> ",
    "`",
    "```",
    "**",
    "a",
    "b c",
    "x\n",
    "<!--",
    "-->",
    "[t](u)",
    "![",
    "]: ",
    "<b>",
    "&#8203;",
    "\\",
    "|",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...fragments), { maxLength: 40 }), (parts) => {
      const plan = `${parts.join("")}.`;
      expect(buildPlanView(plan).lines.join("\n")).toBe(plan);
    }),
  );
});

test("only the prose of a plan is marked as prose", () => {
  const { rows } = buildPlanView("Run `ls \u200b-l` **now**\n```\nrm x\n```");
  const proseRuns = rows.flatMap(({ runs }) => runs).filter(({ isProse }) => isProse);
  expect(proseRuns.map(({ text }) => text).join("")).toBe("Run  **now**");
});

test.each([
  "It’s “fine” — really… 1–2 days",
  "Étape\u00a01\u202f: «\u00a0tester\u00a0»",
  "Добавить тесты для API",
  "まず、テストを追加します。（任意）",
  "הוסף בדיקות לקוד",
  "می\u200cخواهم",
  "Ship it ❤️ 👩\u200d💻",
])("ordinary prose raises no finding: %s", (text) => {
  const planView = buildPlanView(text);
  expect(planView.codes).toEqual([]);
  expect(planView.rows[0].runs.map(({ type }) => type)).not.toContain("lookalike");
  expect(buildQuestionView(text, [{ label: text, description: text }]).codes).toEqual([]);
});

test("a plan reveals hidden content and masks secrets", () => {
  const { lines, codes, transcript } = buildPlanView(`Use ${TOKEN}\nSafe\u{e0072}\u{e006d}`);
  expect(codes).toContain("smuggled-text");
  expect(lines[1]).toMatch(/^Safe\\U000e0072/);
  expect(lines[0] + transcript).not.toContain(TOKEN);
});

test("a long plan is split into blocks, and loses no line", () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `- Step \`${index}\` ${"`*".repeat(index % 9)}`);
  const view = buildPlanView(lines.join("\n"));
  expect(view.laterBlocks.length).toBeGreaterThan(10);
  expect(view.lines).toEqual(lines);
});

test("labels that differ only in what is hidden or masked are displayed differently", () => {
  const labels = ["a b", "a\u200b b", "a\u00a0b", "a\nb", TOKEN, OTHER_TOKEN];
  const view = buildQuestionView(
    "Which?",
    labels.map((label) => ({ label })),
  );
  const { options } = view.card.questions[0];
  expect(new Set(options.map(({ label }) => joinRows(label))).size).toBe(labels.length);
  expect(options[2].label[0].runs[1].type).toBe("lookalike");
  expect(view.card.hasMasks).toBe(true);
  expect(JSON.stringify([view.card, view.transcript])).not.toMatch(/\u200b|a1B2c3D4e5F6|z9Y8x7W6v5U4/);
});

test("history gets the whole question, and the summary quotes none of it", () => {
  const view = buildQuestionView("Is it swordfish?", [
    { label: "Yes", description: "It is", preview: "a\nb" },
  ]);
  expect(view.transcript).toBe("Pick\nIs it swordfish?\n- Yes\n  It is\n  a\nb");
  expect(view.summary.headline).toBe("A question to answer");
  expect(buildPlanView("Log in with swordfish").summary.headline).toBe("A plan to review");
});
