import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { AGENT_MANIFESTS } from "../../app/agents/manifests.ts";
import { getRestrictionHashInput } from "../../app/policy/rule-scopes.ts";
import { type Database, UnrecoverableStoreError } from "./database.ts";

/**
 * `suspect`: rules from schema version 1 fail to re-hash, which is strong evidence of a wrong key but not proof.
 * `unverified`: every rule is from that version, and none can be re-hashed.
 */
export type KeyStatus = "verified" | "unverified" | "suspect" | "wrong";

interface LegacyRule {
  key: string;
  pattern: string;
  text: string;
  scope: string;
}

/** Printable ASCII without a backslash: display text that contains no escape, mask or line break. */
const VERBATIM_TEXT = /^[ -[\]-~]+$/;

export function computeHash(key: Buffer, value: unknown): string {
  return createHmac("sha256", key).update(JSON.stringify(value)).digest("base64");
}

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

  const legacyRules = database.queryRows<LegacyRule>(
    `SELECT key, pattern, text, iif(sessionOnly, '', scope) AS scope FROM rules
     WHERE id <= (SELECT lastLegacyRuleId FROM keyCheck)`,
  );
  const results = legacyRules.map((rule) => rehashLegacyRule(rule, key));
  if (results.length > 0 && !results.includes(true)) {
    if (results.includes(false)) return "suspect";
    // Once a rule is saved under `key`, another key must be detected, or a deny rule would silently stop matching.
    const hasNewerRule = database.queryValue("SELECT 1 FROM rules, keyCheck WHERE id > lastLegacyRuleId");
    if (!hasNewerRule) return "unverified";
  }
  database.run("UPDATE keyCheck SET value = ?", actual);
  return "verified";
}

/** Whether `key` reproduces a version 1 rule's hash; `undefined` if its display text does not determine the input. */
function rehashLegacyRule(rule: LegacyRule, key: Buffer): boolean | undefined {
  const [, agentName, cwd] = /^(.+?) in (.+)$/.exec(rule.scope) ?? [];
  if (!agentName || !cwd || cwd.includes(", with the same ")) return undefined;
  const subject = rule.pattern
    ? { program: (JSON.parse(rule.pattern) as { program: string }).program }
    : Buffer.from(rule.text).toString("base64");
  const agents = [
    agentName,
    null,
    ...AGENT_MANIFESTS.filter(({ name }) => name === agentName).map(({ id }) => id),
  ];
  if (agents.some((agent) => computeHash(key, [[agent, cwd, [], []], null, subject]) === rule.key))
    return true;
  return VERBATIM_TEXT.test(rule.scope + rule.text) ? false : undefined;
}
