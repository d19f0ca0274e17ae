import fc from "fast-check";
import { expect, test } from "vitest";
import { getPropertyTestOptions } from "../property-options.ts";
import { buildRequestView } from "./fixture.ts";

const buildView = (subject: object, args?: object) =>
  buildRequestView({
    request: { subject, arguments: args, cwd: "/srv/shop" },
    pathContext: {},
    reveal: false,
  });
const buildEditView = (...changes: object[]) => buildView({ kind: "edit", changes });

test("a headline names each operation, with deletions first", () => {
  const { summary } = buildEditView(
    { action: "replace", path: "/srv/shop/a", before: "x", after: "y" },
    { action: "write", path: "/etc/b", content: "" },
    { action: "patch", path: "c", lines: "", movedTo: "d" },
    { action: "delete", path: "/srv/shop/e" },
  );
  expect(summary.headline).toBe("Delete e · Move c to d · Write /etc/b · Edit a");
});

test("different diffs have different transcripts", () => {
  const changes = [
    ...["+x", " +x", "-x", " -x", "--x", " x", "@@", " @@"].map((lines) => ({ action: "patch", lines })),
    ...["x", "x\n", "x\n\n"].map((content) => ({ action: "write", content })),
    ...[
      ["x", "y"],
      ["x\n", "y"],
      ["x", "y\n"],
    ].map(([before, after]) => ({ action: "replace", before, after })),
  ];
  const transcripts = changes.map((change) => buildEditView({ path: "a", ...change }).transcript);
  expect(new Set(transcripts).size).toBe(changes.length);
});

test("different arguments have different transcripts", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(1, "1", false, "false", null, "", "\n", "x\n", "x", '"\nb: "x', "\nb: 1", "{}"),
      fc.array(tie("value"), { maxLength: 2 }),
      fc.dictionary(fc.constantFrom("a", "b", "[0]"), tie("value"), { maxKeys: 2 }),
    ),
  }));
  const sources = new Map();
  fc.assert(
    fc.property(value, value, (a, b) => {
      const { transcript } = buildView({ kind: "tool", name: "call" }, { a, b });
      const source = JSON.stringify({ a, b });
      expect(sources.get(transcript) ?? source).toBe(source);
      sources.set(transcript, source);
    }),
    getPropertyTestOptions(3000),
  );
});
