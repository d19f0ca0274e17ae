// Prints the time and the peak of memory that the view of the request on standard input takes, with the disk.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const worker = createRequire(import.meta.url)("../../dist/main/worker.cjs");
const runJob = worker.default ?? worker;
const request = JSON.parse(readFileSync(0, "utf8"));

/** The worker wraps a view for transfer, and has it under a symbol. */
function buildView(subject) {
  const pathContext = { home: request.cwd };
  const result = runJob({
    type: "assess",
    request: { ...request, subject },
    options: { pathContext },
    sessionFiles: [],
    disk: "read",
    card: "render",
  });
  return result[Symbol.for("Piscina.valueOf")];
}

buildView({ kind: "shell", text: "TOKEN=abc123def456 echo é\u200b" });
const before = process.resourceUsage().maxRSS;
const runs = [0, 1].map(() => {
  const start = process.cpuUsage();
  const { errors } = buildView(request.subject);
  const { user, system } = process.cpuUsage(start);
  return { ms: (user + system) / 1000, megabytes: (process.resourceUsage().maxRSS - before) / 1024, errors };
});
console.log(JSON.stringify({ ...runs[0], ms: Math.min(...runs.map(({ ms }) => ms)) }));
