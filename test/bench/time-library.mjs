// Times both sanitizers in one process of their own, and prints the milliseconds a call as JSON.
import { pathToFileURL } from "node:url";
import { inspect, redactApprovalDisplay } from "plainsight";
import { generateCommandText } from "./texts.mjs";

const { n: baseline } = await import(pathToFileURL(process.argv[2]).href);
const IMPLEMENTATIONS = {
  plainsight: redactApprovalDisplay,
  baseline,
  inspect: (text) => inspect(text).text,
};

function measureCallTime(implementation, texts) {
  const start = performance.now();
  let callCount = 0;
  // V8 flattens a concatenated string only when it is read, so read each result.
  for (; performance.now() - start < 100; callCount += texts.length) {
    for (const text of texts) Buffer.byteLength(implementation(text));
  }
  return (performance.now() - start) / callCount;
}

const rows = [];
for (const kind of ["ordinary", "dense"]) {
  for (const bytes of [100, 10_000, 250_000]) {
    const texts = Array.from({ length: bytes > 1e5 ? 2 : 24 }, (_, seed) =>
      generateCommandText(kind, bytes, seed),
    );
    const samples = { plainsight: [], baseline: [], inspect: [] };
    for (let round = 0; round < 9; round++) {
      for (const [name, implementation] of Object.entries(IMPLEMENTATIONS))
        samples[name].push(measureCallTime(implementation, texts));
    }
    rows.push({ kind, bytes, samples });
  }
}
console.log(JSON.stringify(rows));
