import type { Project } from "../../app/policy/project.ts";
import { getRestrictionHashInput } from "../../app/policy/rule-scopes.ts";
import { parseRulePattern, type SavedRule } from "../../app/policy/saved-rule.ts";
import type { Database } from "./database.ts";
import { computeHash } from "./rule-key.ts";

type RestrictionRow = Omit<SavedRule, "pattern"> & { key: string; pattern: string };

/** An in-memory copy of every deny and always-ask rule. It stays usable after the database is closed. */
export class Restrictions {
  readonly #hashKey: Buffer;
  readonly #globalScopeHash: string;
  readonly #rules: (SavedRule & { key: string })[];

  /** Throws a `SyntaxError` for a malformed pattern, which the store reports as damage. */
  constructor(database: Database, hashKey: Buffer) {
    this.#hashKey = hashKey;
    this.#globalScopeHash = computeHash(hashKey, getRestrictionHashInput("everywhere"));
    this.#rules = database
      .queryRows<RestrictionRow>(
        "SELECT id, key, effect, pattern, text, reason FROM rules WHERE effect != 'allow' ORDER BY id",
      )
      .map((row) => ({ ...row, pattern: parseRulePattern(row.pattern) }));
  }

  get hasProjectRules(): boolean {
    return this.#rules.some(({ key }) => key !== this.#globalScopeHash);
  }

  /** Lists the rules that apply everywhere, and those of `project`. */
  listRules(project?: Project): SavedRule[] {
    const projectHash = project && computeHash(this.#hashKey, getRestrictionHashInput("project", project));
    return this.#rules.filter(({ key }) => key === this.#globalScopeHash || key === projectHash);
  }
}
