import { createHmac } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { AGENT_MANIFESTS } from "../../app/agents/manifests.ts";
import type { Database } from "./database.ts";

/** `suspect`: rules from schema version 1 fail to re-hash, which is strong evidence of a wrong key but not proof. */
export type KeyStatus = "accepted" | "suspect" | "wrong";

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

export function readKeyFile(file: string): Buffer | undefined {
  return existsSync(file) ? readFileSync(file) : undefined;
}

/** Checks `key` against the saved rules, and stores its check value once it is known to be theirs. */
export function verifyKey(database: Database, key: Buffer): KeyStatus {
  const actual = computeHash(key, "key check");
  const expected = database.queryValue<string | null>("SELECT value FROM keyCheck");
  if (actual === expected) return "accepted";
  if (expected && database.queryValue("SELECT 1 FROM rules")) return "wrong";

  const legacyRules = database.queryRows<LegacyRule>(
    `SELECT key, pattern, text, iif(sessionOnly, '', scope) AS scope FROM rules
     WHERE id <= (SELECT lastLegacyRuleId FROM keyCheck)`,
  );
  const results = legacyRules.map((rule) => rehashLegacyRule(rule, key));
  if (results.length === 0 || results.includes(true)) database.run("UPDATE keyCheck SET value = ?", actual);
  else if (results.includes(false)) return "suspect";
  return "accepted";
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
