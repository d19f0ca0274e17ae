import { readFileSync } from "node:fs";
import { join } from "node:path";
import writeFileAtomic from "write-file-atomic";
import * as z from "zod/mini";
import { ensurePrivateDirectory } from "../../app/platform/privacy.ts";
import { hasErrorCode, tryParseJson } from "../../app/text/errors.ts";

const KEY_FILE_NAME = "keys.json";
const keyFileSchema = z.array(
  z.object({ id: z.string(), storage: z.enum(["keyring", "file"]), value: z.string() }),
);

export type SealedKey = z.infer<typeof keyFileSchema>[number];

/** Returns the keys of the store in `directory`, newest first, and none if their file is missing or malformed. */
export function readSealedKeys(directory: string): SealedKey[] {
  try {
    return (
      keyFileSchema.safeParse(tryParseJson(readFileSync(join(directory, KEY_FILE_NAME), "utf8"))).data ?? []
    );
  } catch (error) {
    if (!hasErrorCode(error, "ENOENT")) throw error;
    return [];
  }
}

export function writeSealedKeys(directory: string, keys: SealedKey[]): void {
  ensurePrivateDirectory(directory);
  writeFileAtomic.sync(join(directory, KEY_FILE_NAME), `${JSON.stringify(keys)}\n`, { mode: 0o600 });
}
