import { expect } from "@playwright/test";

export function getMedian(values: number[]) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

const roundValue = (value: number) => Number(value.toPrecision(3));

/** Prints a table row. `target` is the maximum ratio of `measured` to `baseline`. A miss fails the run. */
export function printComparison(
  label: string,
  measured: number,
  baseline: number,
  unit: string,
  target: number,
) {
  const ratio = measured / baseline;
  const status = ratio <= target ? "holds" : "MISS";
  console.log(
    `| ${label} | ${roundValue(measured)} ${unit} | ${roundValue(baseline)} ${unit} | ${ratio.toFixed(2)} | ${target} | ${status} |`,
  );
  expect.soft(ratio, label).toBeLessThanOrEqual(target);
}

/** Prints a table row. A `value` above `target` fails the run. */
export function printMeasurement(label: string, value: number, unit: string, target?: number) {
  const status = target === undefined ? "" : ` ${target} | ${value <= target ? "holds" : "MISS"} |`;
  console.log(`| ${label} | ${roundValue(value)} ${unit} |${status}`);
  expect.soft(value, label).toBeLessThanOrEqual(target ?? Infinity);
}

/** Interleaves `benchmarks`, so that machine load affects each equally. Returns the median of each. */
export async function measureInterleaved(roundCount: number, benchmarks: (() => number | Promise<number>)[]) {
  const samples = benchmarks.map((): number[] => []);
  for (let round = 0; round < roundCount; round++) {
    for (const [index, benchmark] of benchmarks.entries()) samples[index].push(await benchmark());
  }
  return samples.map(getMedian);
}

export function createTimer(action: () => unknown) {
  return async () => {
    const start = performance.now();
    await action();
    return performance.now() - start;
  };
}
