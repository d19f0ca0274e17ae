import { readFileSync } from "node:fs";
import { getRestrictionHashInput } from "../../app/policy/rule-scopes.ts";
import { type Database, UnrecoverableStoreError } from "./database.ts";
import { computeHash } from "./keyed-hash.ts";

/** `unverified`: every rule was saved before the store had a check value, so a wrong key cannot be detected. */
export type KeyStatus = "verified" | "unverified" | "wrong";

/** Returns undefined if `file` does not exist. Throws `key-lost` if it exists and cannot be read. */
export function readKeyFile(file: string): Buffer | undefined {
  try {
    return readFileSync(file);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") return undefined;
    if (!["EACCES", "EPERM", "EISDIR", "ELOOP", "EIO"].includes(code)) throw error;
    throw new UnrecoverableStoreError("key-lost", { cause: error });
  }
}

/** Checks `key` against the saved rules, and stores its check value once it is known to be theirs. */
export function verifyKey(database: Database, key: Buffer): KeyStatus {
  const actual = computeHash(key, "key check");
  const expected = database.queryValue<string | null>("SELECT value FROM keyCheck");
  if (actual === expected) return "verified";
  if (expected && database.queryValue("SELECT 1 FROM rules")) return "wrong";
  // Release 0.2.0 saved rules under an unverified key without storing its check value.
  const globalScopeHash = computeHash(key, getRestrictionHashInput("everywhere"));
  const mismatchSql = "SELECT 1 FROM rules WHERE effect != 'allow' AND project = '' AND key != ?";
  if (database.queryValue(mismatchSql, globalScopeHash)) return "wrong";

  // Storing the check value of a wrong key would lock out the right one. Once a newer rule is saved it must be stored,
  // or a deny rule would silently stop matching under another key.
  if (database.queryValue("SELECT max(id) <= lastLegacyRuleId FROM rules, keyCheck")) return "unverified";
  database.run("UPDATE keyCheck SET value = ?", actual);
  return "verified";
}
