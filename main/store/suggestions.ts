import type { Project } from "../../app/workspace/project.ts";
import type { RuleContext } from "../../app/policy/rule-context.ts";
import { getRuleScope, getVersion1Scope } from "../../app/policy/rule-scopes.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import type { Database } from "./database.ts";
import type { Store } from "./store.ts";

/**
 * Returns the key of the exact rule that may be suggested for `request`: for its agent, in its directory. Allows and
 * refusals that are on record under the version 1 scope are moved to that key, since only a request can link the two.
 */
export function claimSuggestionKey(
  store: Store,
  database: Database,
  request: ApprovalRequest,
  project: Project,
  { extras, matchKey }: RuleContext,
): string {
  const scope = getRuleScope(request, project, extras, {
    scopeKind: "directory",
    agents: "one",
    sessionOnly: false,
  })!;
  const key = store.computeKeyedHash(scope.getHashInput(matchKey));
  const version1Key = store.computeKeyedHash(
    getVersion1Scope(request, project, extras).getHashInput(matchKey),
  );
  database.run("UPDATE history SET ruleKey = ? WHERE ruleKey = ?", key, version1Key);
  database.run("UPDATE OR REPLACE declined SET key = ? WHERE key = ?", key, version1Key);
  return key;
}
