import { createPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parsePatch } from "../../../../app/agents/codex/apply-patch.ts";
import { applyCodexPatch } from "../../../../app/assessment/edits/codex-patch.ts";
import { createLineFinder } from "../../../../app/assessment/edits/line-search.ts";
import { applyUnifiedPatch } from "../../../../app/assessment/edits/unified-patch.ts";
import { compareLines, splitLines } from "../../../../app/assessment/edits/line-diff.ts";
import { getPropertyTestOptions } from "../../property-options.ts";
import { createTestRepository } from "../../test-repository.ts";
import { buildTestView } from "../fixture.ts";
import { openLocalDisk } from "../../../../app/workspace/local-disk.ts";

const LINES = ["a", "b", "c", "  a", "a b", "", "-- a", "++ b", "@@", "é😀"];
const PATCH_PARTS = [
  ..."+- \n\n\n\r\\",
  ...LINES,
  "\n@@ -1,2 +1,2 @@\n",
  "\n@@ -0,0 +1 @@\n",
  "\n@@ -99999999999999999999 +1 @@\n",
  "\n@@ a\n",
  "\n\\ No newline at end of file",
  "\n*** End of File\n",
  "--- /dev/null\n",
  "TOKEN=abc123",
  "\u202e",
  "\n\n\n\n\n",
];
const isExpired = () => false;
const joinParts = (parts) =>
  fc.array(fc.constantFrom(...parts), { maxLength: 20, size: "max" }).map((items) => items.join(""));
const wholeLines = joinParts(LINES.map((line) => `${line}\n`));
const texts = fc.tuple(wholeLines, fc.constantFrom("", "end")).map((parts) => parts.join(""));
const fragments = joinParts(PATCH_PARTS);

test("a diff holds every line of both texts in order, with and without time to minimize it", () => {
  fc.assert(
    fc.property(texts, texts, fc.constantFrom(0, 1000), (before, after, timeoutMs) => {
      const lines = compareLines(splitLines(before), splitLines(after), timeoutMs);
      const joinWithout = (omitted) =>
        lines.flatMap(({ style, text }) => (style === omitted ? [] : text)).join("");
      expect([joinWithout("added"), joinWithout("removed")]).toEqual([before, after]);
    }),
    getPropertyTestOptions(500),
  );
});

test("the line search finds the first match", () => {
  const lineLists = (maxLength) => fc.array(fc.constantFrom("a", "b"), { maxLength, size: "max" });
  fc.assert(
    fc.property(lineLists(20), lineLists(5), fc.nat(21), (lines, pattern, start) => {
      const index = start > lines.length ? -1 : lines.join("").indexOf(pattern.join(""), start);
      expect(createLineFinder(lines, isExpired)(pattern, start) ?? -1).toBe(index);
    }),
    getPropertyTestOptions(1000),
  );
});

test("the unified diff of two texts turns the first into the second", () => {
  fc.assert(
    fc.property(texts, texts, fc.nat(3), (before, after, context) => {
      // Without context, a patch that only adds lines at the start denotes a new file.
      const patch = createPatch("a", before, after, undefined, undefined, { context: context + 1 });
      expect(applyUnifiedPatch(before, patch.replace(/\n$/, ""), isExpired)).toEqual({ text: after });
    }),
    getPropertyTestOptions(500),
  );
});

test("the Codex patch of two texts turns the first into the second", () => {
  const signs = { added: "+", removed: "-", context: " " };
  fc.assert(
    fc.property(wholeLines, wholeLines, (before, after) => {
      const hunk = compareLines(splitLines(before), splitLines(after)).map(
        ({ style, text }) => signs[style] + text,
      );
      const [change] = parsePatch(
        `*** Begin Patch\n*** Update File: a\n@@\n${hunk.join("")}*** End Patch`,
      ).changes;
      expect(applyCodexPatch(before, change.lines, isExpired)).toEqual({ text: after });
    }),
    getPropertyTestOptions(500),
  );
});

test("no edit of any file throws, or displays a hidden character", () => {
  const { cwd, home, writeFile } = createTestRepository();
  const changes = fc.oneof(
    fc.record({ action: fc.constant("patch"), lines: fragments, isUnified: fc.boolean() }),
    fc.record({
      action: fc.constant("replace"),
      before: fragments,
      after: fragments,
      replaceAll: fc.boolean(),
    }),
    fc.record({ action: fc.constant("write"), content: fragments }),
    fc.record({ action: fc.constant("delete") }),
  );
  fc.assert(
    fc.property(
      fc.oneof(texts, fragments),
      fc.array(changes, { minLength: 1, maxLength: 3 }),
      (content, items) => {
        writeFile("a.txt", content);
        const subject = { kind: "edit", changes: items.map((change) => ({ ...change, path: "a.txt" })) };
        for (const workspace of [
          undefined,
          { disk: openLocalDisk(5000), cwd, home, sessionPaths: new Set() },
        ]) {
          const { errors, lines } = buildTestView({ subject, cwd }, workspace);
          expect(errors).toEqual([]);
          expect(lines.join("")).toContain("a.txt");
          expect(lines.join("")).not.toMatch(/[\r\n\u202e]/);
        }
      },
    ),
    getPropertyTestOptions(200),
  );
});
