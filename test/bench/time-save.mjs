// Times one save of a directory into a new store, and prints the result.
import { createTargetSaver } from "../snapshot-runner.mjs";

const [root, dataDirectory] = process.argv.slice(2);
const saveTargets = createTargetSaver(dataDirectory, root, 2 ** 31);
const startedAt = performance.now();
const { fileCount, skipReason } = await saveTargets([root]);
const durationMs = performance.now() - startedAt;
const peakMegabytes = process.resourceUsage().maxRSS / 1024;
console.log(JSON.stringify({ fileCount, skipReason, durationMs, peakMegabytes }));
