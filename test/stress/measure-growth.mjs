// Prints the time and the peak of memory that inspecting standard input takes, in a process of its own.
import { readFileSync } from "node:fs";
import { inspect } from "plainsight";

const text = readFileSync(0, "utf8");
inspect("TOKEN=abc123def456 echo é\u200b");
const before = process.resourceUsage().maxRSS;
const times = [0, 1, 2].map(() => {
  const start = process.cpuUsage();
  inspect(text);
  const { user, system } = process.cpuUsage(start);
  return { ms: (user + system) / 1000, megabytes: (process.resourceUsage().maxRSS - before) / 1024 };
});
console.log(JSON.stringify({ ms: Math.min(...times.map(({ ms }) => ms)), megabytes: times[0].megabytes }));
