import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";

const PAYLOAD_DIRECTORY = join(import.meta.dirname, "../../payloads");

/** The command in every recorded shell request. */
export const COMMAND = "touch marker mark\u200ber2";

export const RECORDED_PAYLOAD_NAMES = readdirSync(PAYLOAD_DIRECTORY).map((file) =>
  file.replace(/\.json$/, ""),
);

/** A payload that a real agent sent, with any top-level fields replaced. */
export function loadRecordedPayload(name: string, changes: object = {}): Record<string, unknown> {
  return { ...JSON.parse(readFileSync(join(PAYLOAD_DIRECTORY, `${name}.json`), "utf8")), ...changes };
}

export function getPayloadAgent(name: string): string {
  return name.replace(/-.*/, "").replace("claude", "claude-code");
}
