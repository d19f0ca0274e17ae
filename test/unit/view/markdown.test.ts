import fc from "fast-check";
import { expect, test } from "vitest";
import { parseMarkdownLayout } from "../../../app/view/markdown.ts";
import { getPropertyTestOptions } from "../property-options.ts";
import { buildTestView } from "./fixture.ts";

const PARTS = [..."\n\n  \t`*|>~a😀", "```", "~~~", "**", "# ", "- ", "1. ", "    ", "[a](b)", "<b>"];
const UNUSUAL_PARTS = [
  "\r",
  "\u202e",
  "\u200d",
  "\u00a0",
  "“",
  "שלום",
  "\n\n\n\n\n",
  " ".repeat(70),
  "TOKEN=abc123",
  "\ud800",
];
const joinParts = (parts) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 30, size: "max" }).map((items) => items.join(""));
const joinRows = (rows) => rows.flatMap(({ runs }) => runs.map(({ text }) => text)).join("");

/** Returns what is displayed of `text` as a plan, a question, and an option's label, description and preview. */
function listDisplays(text) {
  const options = [{ label: text, description: text, preview: text }];
  const subject = { kind: "question", questions: [{ text, options, isMultiple: false, allowsText: true }] };
  const [question] = buildTestView({ subject }).card.questions;
  const { rows } = buildTestView({ subject: { kind: "plan", text } });
  return [rows, question.text, ...Object.values(question.options[0])].map(joinRows);
}

test("the layout has a row for each line, and sorted, disjoint spans within the text", () => {
  fc.assert(
    fc.property(joinParts([...PARTS, ...UNUSUAL_PARTS]), (text) => {
      const { lines, tokens, codeSpans } = parseMarkdownLayout(text);
      expect(lines).toHaveLength(text.split("\n").length);
      for (const spans of [tokens, codeSpans]) {
        const offsets = [0, ...spans.flatMap(({ start, end }) => [start, end]), text.length];
        expect(offsets).toEqual(offsets.toSorted((a, b) => a - b));
      }
    }),
    getPropertyTestOptions(1000),
  );
});

test("a plan and a question display every visible character, in order", () => {
  const stripWhitespace = (text) => text.replaceAll(/⟨\+[^⟩]*⟩|\\n|\s/g, "");
  fc.assert(
    fc.property(joinParts(PARTS), (text) => {
      for (const display of listDisplays(text)) expect(stripWhitespace(display)).toBe(stripWhitespace(text));
    }),
    getPropertyTestOptions(300),
  );
});

test("no plan or question throws, or displays a hidden character", () => {
  fc.assert(
    fc.property(joinParts([...PARTS, ...UNUSUAL_PARTS]), (text) => {
      for (const display of listDisplays(text)) expect(display).not.toMatch(/[\r\n\u202e\p{Cs}]/u);
    }),
    getPropertyTestOptions(300),
  );
});
