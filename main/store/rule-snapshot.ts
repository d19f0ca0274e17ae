import { randomUUID } from "node:crypto";
import { type KeyedRule, RuleSet } from "../../app/policy/rule-set.ts";
import { parseRulePattern } from "../../app/policy/saved-rule.ts";
import { memoize } from "../../app/text/memoize.ts";
import type { Database } from "./database.ts";
import { computeHash } from "./keyed-hash.ts";

/** A `RuleSnapshot` for a worker thread. Sending it does not copy `json`. */
export interface SharedRules {
  version: string;
  hashKey: Uint8Array;
  json: SharedArrayBuffer;
}

type RuleRow = Omit<KeyedRule, "pattern"> & { pattern: string };

let lastLoaded: { version: string; rules: RuleSet } | undefined;

/** An in-memory copy of every rule. It stays usable after the database is closed. */
export class RuleSnapshot {
  readonly rules: RuleSet;
  readonly getSharedRules: () => SharedRules;
  readonly #stamp: string;

  /** Throws a `SyntaxError` for a malformed pattern, which the store reports as damage. */
  constructor(database: Database, hashKey: Buffer) {
    this.#stamp = queryStamp(database);
    const rules = database
      .queryRows<RuleRow>("SELECT id, key, effect, pattern, text, reason FROM rules ORDER BY id")
      .map((row) => ({ ...row, pattern: parseRulePattern(row.pattern) }));
    this.rules = new RuleSet(rules, (value) => computeHash(hashKey, value));
    this.getSharedRules = memoize(() => {
      const text = JSON.stringify(rules);
      const json = new SharedArrayBuffer(Buffer.byteLength(text));
      Buffer.from(json).write(text);
      return { version: randomUUID(), hashKey: Uint8Array.from(hashKey), json };
    });
  }

  /** False if a rule was added or deleted, or if another connection has written to `database`. */
  isCurrent(database: Database): boolean {
    return queryStamp(database) === this.#stamp;
  }
}

/** Parses `json` once for each `version`. */
export function loadSharedRules({ version, hashKey, json }: SharedRules): RuleSet {
  if (lastLoaded?.version !== version) {
    const rules = JSON.parse(Buffer.from(json).toString()) as KeyedRule[];
    lastLoaded = { version, rules: new RuleSet(rules, (value) => computeHash(hashKey, value)) };
  }
  return lastLoaded.rules;
}

function queryStamp(database: Database): string {
  const sql = "SELECT (SELECT count(*) FROM rules) || ':' || coalesce((SELECT max(id) FROM rules), 0)";
  return `${database.queryValue("PRAGMA data_version")}:${database.queryValue(sql)}`;
}
