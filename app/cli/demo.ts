import { truncateDisplayText } from "../display/preview.ts";
import { redactLine } from "../display/redact.ts";
import { getClientSocketPath } from "../platform/locations.ts";
import { SAMPLES } from "../protocol/samples.ts";
import { isRunning, requestApproval } from "./client.ts";
import { writeOutput } from "./output.ts";
import { startApp } from "./start.ts";

const DECISION_LABELS = { allow: "allowed    ", deny: "denied     ", pass: "unanswered " };

export async function runDemoCommand(): Promise<void> {
  if (!(await isRunning(getClientSocketPath()))) await startApp();
  writeOutput(
    `${SAMPLES.length} samples are waiting in Plainsight. Nothing runs, whatever you answer. Ctrl+C withdraws them.\n`,
  );
  await Promise.all(
    SAMPLES.map(async (sample) => {
      const { decision } = await requestApproval({ ...sample, cwd: process.cwd() });
      writeOutput(`${DECISION_LABELS[decision]}${truncateDisplayText(redactLine(sample.command), 100)}\n`);
    }),
  );
}
