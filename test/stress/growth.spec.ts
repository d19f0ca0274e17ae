import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { ELECTRON, expect, test } from "../e2e/harness.ts";
import { REQUEST_SHAPES, type RequestShape, SHAPES } from "./shapes.ts";

function measureInspection(input: string) {
  return JSON.parse(
    execFileSync(process.execPath, [join(import.meta.dirname, "measure-growth.mjs")], {
      input,
      encoding: "utf8",
    }),
  );
}

function measureView({ subject, files = {} }: RequestShape) {
  const cwd = mkdtempSync(join(tmpdir(), "ps-"));
  try {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
    return JSON.parse(
      execFileSync(ELECTRON, [join(import.meta.dirname, "measure-view.mjs")], {
        input: JSON.stringify({ subject, cwd }),
        encoding: "utf8",
        env: { ...process.env, ELECTRON_RUN_AS_NODE: "1" },
      }),
    );
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

// Quadratic growth would give a ratio of 100. The minimum denominators keep noise out of the ratio.
test("ten times the input costs about ten times the time and memory", () => {
  for (const [name, generateInput] of Object.entries(SHAPES)) {
    // Below and above the size at which parsing stops.
    const steps = [12_500, 200_000].map((size) => {
      const small = measureInspection(generateInput(size));
      const large = measureInspection(generateInput(10 * size));
      expect.soft(large.ms / Math.max(small.ms, 3), `time of ${name} from ${size}`).toBeLessThan(25);
      expect
        .soft(large.megabytes / Math.max(small.megabytes, 5), `memory of ${name} from ${size}`)
        .toBeLessThan(25);
      return `${small.ms.toFixed(0)} → ${large.ms.toFixed(0)} ms, ${small.megabytes.toFixed(0)} → ${large.megabytes.toFixed(0)} MB`;
    });
    console.log(`| ${name} | ${steps.join(" | ")} |`);
  }
});

for (const [name, generateRequest] of Object.entries(REQUEST_SHAPES)) {
  test(`a view grows linearly with ${name}`, () => {
    const small = measureView(generateRequest(20_000));
    const large = measureView(generateRequest(200_000));
    console.log(
      `| ${name} | ${small.ms.toFixed(0)} → ${large.ms.toFixed(0)} ms, ${small.megabytes.toFixed(0)} → ${large.megabytes.toFixed(0)} MB |`,
    );
    expect([...small.errors, ...large.errors]).toEqual([]);
    expect(large.ms / Math.max(small.ms, 10)).toBeLessThan(25);
    expect(large.megabytes / Math.max(small.megabytes, 5)).toBeLessThan(25);
  });
}
