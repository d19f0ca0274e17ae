import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, ROOT, test } from "./harness.ts";

test("the library's documented example prints what its comments say", () => {
  const [, example] = /```js\n([^]*?)\n```/.exec(readFileSync(join(ROOT, "docs", "library.md"), "utf8"))!;
  const output = execFileSync(process.execPath, ["--input-type=module"], {
    cwd: ROOT,
    env: {},
    input: example,
    encoding: "utf8",
  });
  expect(output.trimEnd().split("\n")).toEqual(example.match(/(?<=; \/\/ ).*/g));
});
