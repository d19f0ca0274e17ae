import { formatDisplayText } from "../../app/display/display-text.ts";
import {
  getPatternType,
  parseRulePattern,
  type Restriction,
  type RulePattern,
  type SavedRule,
} from "../../app/policy/saved-rule.ts";
import {
  applySandboxChoice,
  coversSandboxExit,
  describeSandboxScope,
  hasSandboxChoice,
  removeSandboxChoice,
} from "../../app/policy/sandbox-scope.ts";
import type { RuleEffect } from "../../app/protocol/bridge-inputs.ts";
import type { ActionResults, DisplayText, RuleView, Suggestion } from "../../app/protocol/bridge.ts";
import type { Database } from "./database.ts";
import type { Store } from "./store.ts";

export interface Rule {
  key: string;
  effect: RuleEffect;
  /** A `RulePattern` as JSON. */
  pattern: string;
  text: DisplayText;
  reason?: DisplayText;
  project: DisplayText;
  scope: DisplayText;
  sessionOnly: boolean;
  scopeOptions?: ScopeOption[];
}

/** A scope that a rule can be moved to. Its `key` is without the sandbox choice. */
export type ScopeOption = Pick<Rule, "key" | "project" | "scope" | "sessionOnly">;

const MIN_SUGGESTION_ALLOW_COUNT = 5;
const MAX_SUGGESTIONS = 5;
/** Only a command without a caution is suggested. */
const SUGGESTED_PATTERN = JSON.stringify({ type: "exact", cautions: [] } satisfies RulePattern);
/** Agents do not report the end of a session, so a session rule expires after this long without a use. */
const SESSION_RULE_TTL_MS = 7 * 24 * 60 * 60 * 1000;

export function describeScope(agent: DisplayText, directory: DisplayText): DisplayText {
  return directory
    ? formatDisplayText`${agent} in ${directory}`
    : formatDisplayText`${agent}, with no folder given`;
}

/** Saving a rule that exists replaces its effect and reason. */
export function addRule(database: Database, rule: Rule): void {
  const { key, effect, pattern, text, reason, project, scope, sessionOnly, scopeOptions } = rule;
  database.run(
    `INSERT INTO rules (key, effect, pattern, text, reason, project, scope, sessionOnly, scopeOptions, createdAt)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
     ON CONFLICT (key, pattern) DO UPDATE SET effect = excluded.effect, reason = excluded.reason`,
    key,
    effect,
    pattern,
    text,
    reason ?? null,
    project,
    scope,
    Number(sessionOnly),
    scopeOptions ? JSON.stringify(scopeOptions) : null,
    Date.now(),
  );
}

/** Excludes the exact rule with `key` from suggestions. */
export function declineSuggestion(database: Database, key: string): void {
  database.run("INSERT OR IGNORE INTO declined VALUES (?)", key);
}

export function recordRuleUse(database: Database, { id }: SavedRule): void {
  database.run("UPDATE rules SET uses = uses + 1, lastUsedAt = ? WHERE id = ?", Date.now(), id);
}

/** Lists and changes the saved rules, for the Rules page. */
export class Rules {
  readonly #store: Store;

  constructor(store: Store) {
    this.#store = store;
  }

  listRules(): ActionResults["listRules"] {
    const result = this.#store.read((database) => ({
      rules: database
        .queryRows<RuleRow>(
          `SELECT id, key, effect, pattern, text, reason, project, scope, sessionOnly, createdAt, uses, lastUsedAt,
             effect != 'allow' OR scopeOptions IS NOT NULL AS isEditable
           FROM rules ORDER BY id DESC`,
        )
        .map(toRuleView),
      suggestions: querySuggestions(database).map(({ key, directory: _directory, ...suggestion }) => ({
        ...suggestion,
        scope: describeSandboxScope({ type: "exact" }, { key, scope: suggestion.scope }),
      })),
    }));
    return result ?? { rules: [], suggestions: [] };
  }

  /** Deletes the rules, and excludes them from future suggestions. */
  revokeRules(ids: number[]): void {
    const selection = "FROM rules WHERE id IN (SELECT value FROM json_each(?))";
    this.#store.write((database) => {
      database.run(
        `INSERT OR IGNORE INTO declined SELECT key ${selection} AND pattern ->> 'type' = 'exact' AND scopeOptions IS NULL`,
        JSON.stringify(ids),
      );
      database.run(`DELETE ${selection}`, JSON.stringify(ids));
    }, "flush");
  }

  listScopeOptions(id: number): ActionResults["listRuleScopes"] {
    const rule = this.#store.read((database) => readScopeOptions(database, id));
    if (!rule) return [];
    return rule.options.map(({ key, scope, sessionOnly }) => ({
      scope,
      sessionOnly,
      isCurrent: key === removeSandboxChoice(rule.key),
      hasSandboxChoice: hasSandboxChoice(rule.pattern, scope),
    }));
  }

  /** Moves the rule `id` to the scope at `index` of `listScopeOptions`. */
  changeScope(id: number, index: number, leavesSandbox?: boolean): void {
    this.#store.write((database) => {
      const rule = readScopeOptions(database, id);
      const option = rule?.options[index];
      if (!rule || !option) return;
      const key = applySandboxChoice(rule.pattern, option, leavesSandbox);
      const sql = "UPDATE OR REPLACE rules SET key = ?, project = ?, scope = ?, sessionOnly = ? WHERE id = ?";
      database.run(sql, key, option.project, option.scope, Number(option.sessionOnly), id);
    }, "flush");
  }

  answerSuggestion(id: number, accept: boolean): void {
    this.#store.write((database) => {
      const suggestion = querySuggestions(database).find((candidate) => candidate.id === id);
      if (suggestion && accept)
        addRule(database, {
          ...suggestion,
          effect: "allow",
          pattern: SUGGESTED_PATTERN,
          project: suggestion.directory || suggestion.scope,
          sessionOnly: false,
        });
      else if (suggestion) declineSuggestion(database, suggestion.key);
    }, "flush");
  }

  deleteExpiredSessionRules(): void {
    this.#store.write((database) =>
      database.run(
        "DELETE FROM rules WHERE sessionOnly AND coalesce(lastUsedAt, createdAt) < ?",
        Date.now() - SESSION_RULE_TTL_MS,
      ),
    );
  }
}

function readScopeOptions(
  database: Database,
  id: number,
): { key: string; pattern: RulePattern; options: ScopeOption[] } | undefined {
  const [row] = database.queryRows<{ key: string; pattern: string; scopeOptions: string | null }>(
    "SELECT key, pattern, scopeOptions FROM rules WHERE id = ?",
    id,
  );
  if (!row) return undefined;
  const options = JSON.parse(row.scopeOptions ?? "[]") as ScopeOption[];
  return { key: row.key, pattern: parseRulePattern(row.pattern), options };
}

type RuleRow = Omit<RuleView, "type" | "kind" | "leavesSandbox"> & {
  key: string;
  pattern: string;
};

function toRuleView({ key, pattern: json, ...row }: RuleRow): RuleView {
  const pattern = parseRulePattern(json);
  return {
    ...row,
    type: getPatternType(pattern) === "exact" ? "exact" : "similar",
    kind: row.effect === "allow" ? undefined : (pattern as Restriction).kind,
    scope: describeSandboxScope(pattern, { key, scope: row.scope }),
    sessionOnly: Boolean(row.sessionOnly),
    leavesSandbox: coversSandboxExit(pattern, { key, scope: row.scope }),
    isEditable: Boolean(row.isEditable),
  };
}

function querySuggestions(database: Database): (Suggestion & { key: string; directory: DisplayText })[] {
  type Row = Omit<Suggestion, "scope"> & { key: string; agent: DisplayText; directory: DisplayText };
  const rows = database.queryRows<Row>(
    `SELECT id, key, timesAllowed, text, agent, folder AS directory FROM (
       SELECT min(id) AS id, ruleKey AS key, count(*) AS timesAllowed FROM history
       WHERE ruleKey IS NOT NULL GROUP BY ruleKey
       HAVING timesAllowed >= ${MIN_SUGGESTION_ALLOW_COUNT}
         AND ruleKey NOT IN (SELECT key FROM rules) AND ruleKey NOT IN (SELECT key FROM declined)
       ORDER BY timesAllowed DESC LIMIT ${MAX_SUGGESTIONS}
     ) JOIN history USING (id) ORDER BY timesAllowed DESC`,
  );
  return rows.map(({ agent, ...row }) => ({ ...row, scope: describeScope(agent, row.directory) }));
}
