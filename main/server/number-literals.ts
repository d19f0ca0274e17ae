import { MAX_ARGUMENT_DEPTH } from "../../app/protocol/limits.ts";
import { NumberLiteral } from "../../app/protocol/number-literal.ts";

/** Matches every number whose source can differ from `String(value)`, and some text inside strings. */
const INEXACT_NUMBER_HINT = /[:,[]\s*(?:-0|-?\d{16}|-?\d{1,15}[.eE])/;
/** A reviver takes about 1 µs a value. Arguments with this many values exceed the request size limit. */
const MAX_VALUE_COUNT = 100_000;

/** Returns `parsed`, the value of `json`, with a `NumberLiteral` for each number that parsing changed. */
export function restoreNumberLiterals(json: string, parsed: unknown): unknown {
  if (!INEXACT_NUMBER_HINT.test(json) || countValues(parsed, 0) > MAX_VALUE_COUNT) return parsed;
  return JSON.parse(json, (_key, value: unknown, context?: { source: string }) =>
    typeof value === "number" && String(value) !== context!.source
      ? new NumberLiteral(context!.source)
      : value,
  );
}

/** Stops counting above `MAX_VALUE_COUNT`. Returns `Infinity` for nesting that no request may have. */
function countValues(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null) return 1;
  if (depth > 2 * MAX_ARGUMENT_DEPTH) return Infinity;
  let count = 1;
  for (const child of Array.isArray(value) ? value : Object.values(value)) {
    count += countValues(child, depth + 1);
    if (count > MAX_VALUE_COUNT) break;
  }
  return count;
}
