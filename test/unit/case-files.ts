import { readFileSync } from "node:fs";

/** The values of `risk` that each expectation in a case file accepts. */
export const ACCEPTED_RISKS = { quiet: ["none", "note"], warn: ["caution", "danger"], danger: ["danger"] };

export function readCases(name: string) {
  return readFileSync(new URL(`../cases/${name}.jsonl`, import.meta.url), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}
