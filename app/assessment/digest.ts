import { createHash } from "node:crypto";

/** Returns the SHA-256 hash of `content`, in Base64. */
export function computeDigest(content: string | Uint8Array): string {
  return createHash("sha256").update(content).digest("base64");
}
