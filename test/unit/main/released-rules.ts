import { assessRequest } from "../../../app/assessment/assess-request.ts";
import { openRequestWorkspace } from "../../../app/assessment/request-workspace.ts";
import { evaluatePolicy } from "../../../app/policy/evaluate-policy.ts";
import { matchRules } from "../../../app/policy/rule-matching.ts";
import { getProjectId } from "../../../app/policy/rule-scopes.ts";
import { RuleSet } from "../../../app/policy/rule-set.ts";
import { openWorkspace } from "../../../app/workspace/file-system.ts";
import { openLocalDisk } from "../../../app/workspace/local-disk.ts";
import { ProjectPins } from "../../../main/store/pins.ts";

/** Decides `request` with the rules in `store`, which a release saved for `savedPath`, as if `localPath` were that. */
export function evaluateReleasedRules(store, request, localPath: string, savedPath: string) {
  const replacePath = (value) => JSON.parse(JSON.stringify(value).replaceAll(localPath, savedPath));
  const { facts: textFacts } = assessRequest(request, { pathContext: {} });
  const workspace = openRequestWorkspace(request, "/home/user", [], openLocalDisk());
  // The pins on record are those of the files at `savedPath`.
  const facts = { ...assessRequest(request, { pathContext: {} }, workspace).facts, pins: [] };
  return store.read((database) => {
    const rows = database.queryRows("SELECT * FROM rules ORDER BY id");
    const rules = new RuleSet(
      rows.map((row) => ({ ...row, pattern: JSON.parse(row.pattern) })),
      (value) => store.computeKeyedHash(replacePath(value)),
    );
    const options = { home: "/home/user", allows: true, isSmartMode: false };
    const match = matchRules(request, textFacts, rules, options, openWorkspace);
    const pins = new ProjectPins(store, replacePath(getProjectId(match.project)));
    const findChangedPin = (candidates) => pins.findChangedPin(database, candidates);
    return evaluatePolicy({ request, facts, textFacts }, { match, findChangedPin });
  });
}
