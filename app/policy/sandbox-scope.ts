// Whether an allow rule covers a request that may leave Codex's sandbox. The choice is a suffix of `rules.key`, and not
// part of its hash input, so that it can be changed for a stored rule. The suffixes are persisted.
import { CODEX } from "../agents/manifests.ts";
import { type DisplayText, formatDisplayText } from "../display/display-text.ts";
import { getPatternType, type RulePattern } from "./saved-rule.ts";

/** A key without a suffix covers leaving the sandbox if, and only if, its scope is Codex alone. */
const KEY_SUFFIXES = { included: ":leaves-sandbox", excluded: ":stays-in-sandbox" };

/** A stored scope. `scope` is the only record of its agents, since `key` is a hash. */
interface StoredScope {
  key: string;
  scope: DisplayText;
}

/** Returns each key that a rule with `scopeHash` can have, and whether it covers leaving the sandbox. */
export function listSandboxKeys(
  scopeHash: string,
  isSingleAgent: boolean,
): { key: string; leavesSandbox: boolean }[] {
  return [
    { key: scopeHash, leavesSandbox: isSingleAgent },
    isSingleAgent
      ? { key: scopeHash + KEY_SUFFIXES.excluded, leavesSandbox: false }
      : { key: scopeHash + KEY_SUFFIXES.included, leavesSandbox: true },
  ];
}

/** Whether a rule with `pattern` and `scope` can match a request that may leave the sandbox. */
export function hasSandboxChoice(pattern: RulePattern, scope: DisplayText): boolean {
  const isCommandOrEdit = ["exact", "command", "edit"].includes(getPatternType(pattern));
  return isCommandOrEdit && (isCodexAlone(scope) || scope.startsWith("every local agent"));
}

/** Returns `key`, which has no suffix, with the choice `leavesSandbox`. Undefined selects the scope's default. */
export function applySandboxChoice(
  pattern: RulePattern,
  { key, scope }: StoredScope,
  leavesSandbox: boolean | undefined,
): string {
  if (leavesSandbox === undefined || !hasSandboxChoice(pattern, scope)) return key;
  return listSandboxKeys(key, isCodexAlone(scope)).find((entry) => entry.leavesSandbox === leavesSandbox)!
    .key;
}

export function coversSandboxExit(pattern: RulePattern, { key, scope }: StoredScope): boolean {
  if (!hasSandboxChoice(pattern, scope)) return false;
  return isCodexAlone(scope) ? !key.endsWith(KEY_SUFFIXES.excluded) : key.endsWith(KEY_SUFFIXES.included);
}

export function removeSandboxChoice(key: string): string {
  // A hash is Base64, which has no colon.
  return key.split(":")[0]!;
}

/** Returns `stored.scope`, and states the choice unless it is to stay in the sandbox among several agents. */
export function describeSandboxScope(pattern: RulePattern, stored: StoredScope): DisplayText {
  const { key, scope } = stored;
  if (coversSandboxExit(pattern, stored)) return formatDisplayText`${scope}, also outside Codex’s sandbox`;
  return key.endsWith(KEY_SUFFIXES.excluded) ? formatDisplayText`${scope}, only inside its sandbox` : scope;
}

function isCodexAlone(scope: DisplayText): boolean {
  return scope.startsWith(`${CODEX.name} in `) || scope.startsWith(`${CODEX.name}, `);
}
