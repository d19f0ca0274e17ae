import { createPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseUnifiedDiff } from "../../../../app/agents/tools/edits.ts";
import { applyCodexPatch } from "../../../../app/assessment/edits/codex-patch.ts";
import { applyReplace } from "../../../../app/assessment/edits/replace.ts";
import { applyUnifiedPatch } from "../../../../app/assessment/edits/unified-patch.ts";
import { compareLines, splitLines } from "../../../../app/assessment/edits/line-diff.ts";
import { getPropertyTestOptions } from "../../property-options.ts";

const isExpired = () => false;
const getOutcome = (result) => result.text ?? result.problem.message;
const texts = fc
  .array(fc.constantFrom("a\n", "b\n", "  c\n", "\n", "d", "-- e\n"), { maxLength: 30 })
  .map((parts) => parts.join(""));

describe("a replacement", () => {
  test.each([
    ["a\nb\n", { before: "b", after: "$&" }, "a\n$&\n"],
    ["a\r\nb\r\n", { before: "a\nb", after: "a\nx\nb" }, "a\r\nx\r\nb\r\n"],
    ["a\r\nb\r\nc\n", { before: "a\nb", after: "x\ny" }, "x\r\ny\r\nc\n"],
    ["\ufeffa\n", { before: "a", after: "b" }, "\ufeffb\n"],
    ["a a a", { before: "a", after: "aa", replaceAll: true }, "aa aa aa"],
    ["", { before: "", after: "a" }, "a"],
    ["a a", { before: "a", after: "b" }, expect.stringContaining("occurs 2 times")],
    ["a", { before: "", after: "b" }, expect.stringContaining("already exists")],
    ["a", { before: "x", after: "b" }, expect.stringContaining("not in the file")],
    ["\ta = “b”", { before: '  a = "b"', after: "" }, expect.stringContaining("loosely")],
    [
      "a".repeat(9999),
      { before: "a", after: "b".repeat(9999), replaceAll: true },
      expect.stringContaining("too large"),
    ],
  ])("case %#", (text, change, expected) => {
    expect(getOutcome(applyReplace(text, change))).toEqual(expected);
  });
});

describe("a Codex patch", () => {
  test.each([
    ["a\nx\nb\nx\n", "@@ b\n-x\n+y", "a\nx\nb\ny\n"],
    ["x\nb\nx\n", "@@\n-x\n+y\n*** End of File", "x\nb\ny\n"],
    ["a\nb\n", "@@ a\n+c", "a\nb\nc\n"],
    [" x\nx\n", "-x\n+y", " x\ny\n"],
    ["  a – “b”\n", '-a - "b"\n+c', "c\n"],
    ["a\nb", "@@\n-a\n+c", "c\nb\n"],
    ["a\n", "@@\n-a\n+b\n", "b\n"],
    ["a\r\nb\r\n", "@@\n a\n-b\n+c", "a\r\nc\r\n"],
    ["a\r\nb\nc\n", "@@\n-b\n+B\n c", "a\r\nB\r\nc\n"],
    ["a\rb\rc\n", "@@\n-b\n+B\n c", "a\rB\rc\n"],
    ["  x\n  y\n", "@@\n x\n-y\n+z", "  x\nz\n"],
    ["a\n\n", "@@\n+b", "a\n\nb\n"],
    ["\ufeffa\n", "@@\n-a\n+b", expect.stringContaining("hunk 1 does not match")],
    ["a\nb\n", "@@\n-b\n+c\n@@\n-a\n+d", expect.stringContaining("hunk 2 does not match")],
  ])("on %j: %j", (text, patch, expected) => {
    expect(getOutcome(applyCodexPatch(text, patch, isExpired))).toEqual(expected);
  });
});

describe("a unified diff", () => {
  test("reproduces the text that it was computed from", () => {
    fc.assert(
      fc.property(texts, texts, (before, after) => {
        const { lines } = parseUnifiedDiff("/a", createPatch("/a", before, after));
        expect(getOutcome(applyUnifiedPatch(before, lines, isExpired))).toBe(after);
      }),
      getPropertyTestOptions(1000),
    );
  });

  test.each([
    ["f:\n    a\n      b\n", "@@ -2,2 +2,2 @@\n a\n-  b\n+  c", "f:\n    a\n      c\n"],
    ["new\na\nb\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c", "new\na\nc\n"],
    ["a\r\nb\r\n", "@@ -1,2 +1,2 @@\n a\n-b\n+c", "a\r\nc\r\n"],
    ["a\n", "@@ -1,2 +1,2 @@\n-a\n+b\n ", "b\n"],
    ["", "create file mode 100644\n@@ -1,0 +1,1 @@\n+a", "a\n"],
    ["a\n", "@@ -1 +1 @@\n-x\n+b", expect.stringContaining("hunk 1 does not match")],
    ["a\n", "new mode 100755\n@@ -1 +1 @@\n-a\n+b", expect.stringContaining("unknown format")],
  ])("on %j: %j", (text, patch, expected) => {
    expect(getOutcome(applyUnifiedPatch(text, patch, isExpired))).toEqual(expected);
  });
});

test("a line diff contains exactly both texts, even after its timeout", () => {
  fc.assert(
    fc.property(texts, texts, fc.constantFrom(0, 200), (before, after, timeoutMs) => {
      const lines = compareLines(splitLines(before), splitLines(after), timeoutMs);
      const joinWithout = (excluded) =>
        lines.flatMap(({ style, text }) => (style === excluded ? [] : text)).join("");
      expect([joinWithout("added"), joinWithout("removed")]).toEqual([before, after]);
    }),
    getPropertyTestOptions(1000),
  );
});
