import { createHash } from "node:crypto";

/** Returns the SHA-256 hash of `value` as JSON, in Base64. */
export function computeDigest(value: unknown): string {
  return createHash("sha256").update(JSON.stringify(value)).digest("base64");
}
