import { expect, test } from "vitest";
import { analyzeScript } from "../../../app/languages/registry.ts";

const analyzeWith = (analyze) => analyzeScript({ names: [], analyze }, "text");

test("an analyzer's exception is a danger of its own, and is kept for the log", () => {
  const error = new TypeError("defect");
  const analysis = analyzeWith(() => {
    throw error;
  });
  expect(analysis).toMatchObject({
    isParsed: false,
    error,
    findings: [{ code: "analysis-failed", severity: "danger" }],
  });
});

test("only an exhausted stack is reported as nesting", () => {
  const recurse = () => [recurse()];
  expect(analyzeWith(recurse).findings).toMatchObject([{ code: "too-deep" }]);
});
