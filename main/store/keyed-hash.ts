import { createHmac } from "node:crypto";

export function computeHash(key: Uint8Array, value: unknown): string {
  return createHmac("sha256", key).update(JSON.stringify(value)).digest("base64");
}
