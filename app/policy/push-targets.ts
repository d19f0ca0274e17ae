// Binds an allow rule to what its pushes resolve to, however they are spelled.
import type { AssessmentFacts } from "../assessment/assessment.ts";
import { computeDigest } from "../assessment/digest.ts";
import type { PushedRef, PushOperation } from "../assessment/operations.ts";
import type { AnalyzedRequest } from "./rule-context.ts";
import type { RulePattern, SavedRule } from "./saved-rule.ts";

/** A kind of ref on one remote. */
export interface PushTarget {
  /** A hash of the remote, its URLs and the kind of ref. Its input format is persisted. */
  id: string;
  /** Raw, as in "push to the default branch of origin (URL)". */
  description: string;
  /** Whether `words`, the arguments of `git push`, name it or need not. */
  isNamedBy(words: readonly string[]): boolean;
}

type Push = Readonly<PushOperation>;

const IMPLIED_REMOTE = "origin";
const GLOBAL_VALUE_OPTION = /^(?:-[cC]|--(?:git-dir|work-tree|namespace))$/;
const FORCE_WORD = /^(?:\+|-[a-z]*f|--force|--mirror$)/;
/** For each kind that selects refs without naming them: its description, and the words that ask for it. */
const REF_SETS = {
  "all-branches": ["every branch of", /^--(?:all|branches)$/],
  "matching-branches": ["every branch of", /^\+?:$/],
  "all-tags": ["the tags of", /^--tags$/],
  "reachable-tags": ["the tags of", /^--follow-tags$/],
  mirror: ["every ref of", /^--mirror$/],
} as const;

/** Whether `words`, a program and its arguments, start `git push`, also behind a wrapper. */
export function isPushCommand(words: readonly string[]): boolean {
  const gitIndex = words.findIndex((word) => /(?:^|\/)git$/.test(word));
  const args = gitIndex < 0 ? [] : words.slice(gitIndex + 1);
  const isSubcommand = (word: string, index: number): boolean =>
    !word.startsWith("-") && !GLOBAL_VALUE_OPTION.test(args[index - 1] ?? "");
  return args.find(isSubcommand) === "push";
}

export function listPushes({ operations }: AssessmentFacts): Push[] {
  return operations.filter((operation) => operation.type === "push");
}

/** Whether the remote or a ref of some push could not be established. */
export function hasUnknownPush(facts: AssessmentFacts): boolean {
  if (!facts.reads) return listPushArguments(facts).length > 0;
  return listPushes(facts).some(({ certainty }) => certainty === "unknown");
}

/** Lists the distinct targets of `pushes`. */
export function listPushTargets(pushes: Push[]): PushTarget[] {
  const targets = pushes.flatMap((push) => push.refs.flatMap((ref) => resolveTarget(push, ref) ?? []));
  return [...new Map(targets.map((target) => [target.id, target])).values()];
}

/**
 * Checks each push against `rules`, which cover the request's text. Returns them without the push rules that are not
 * needed, or else one clause of raw text for the first target that none allows.
 */
export function selectPushRules(
  rules: SavedRule[],
  { facts, textFacts }: AnalyzedRequest,
): { rules: SavedRule[]; excess?: string } {
  const pushRules = rules.filter(({ pattern }) => isPushCommand(listRuleWords(pattern)));
  const otherRules = rules.filter((rule) => !pushRules.includes(rule));
  if (hasUnknownPush(facts))
    return {
      rules: [...pushRules, ...otherRules],
      excess: "the target of the push could not be established",
    };
  // A rule that is bound to targets is not widened by one that covers another part of the chain.
  const boundRules = otherRules.filter(({ pattern }) => "pushTargets" in pattern);
  const scriptRules = boundRules.length > 0 ? boundRules : otherRules;
  const usedRules = new Set<SavedRule>();
  for (const push of listPushes(facts)) {
    const isWritten = push.source.step === undefined;
    const candidates = isWritten && pushRules.length > 0 ? pushRules : scriptRules;
    for (const target of listPushTargets([push])) {
      const allowingRule = candidates.find(({ pattern }) => {
        if ("pushTargets" in pattern && pattern.pushTargets) return pattern.pushTargets.includes(target.id);
        const wordLists = pattern.type === "exact" ? listPushArguments(textFacts) : [listRuleWords(pattern)];
        return isNamedTarget(target, push, wordLists);
      });
      if (!allowingRule)
        return { rules: [...candidates, ...rules], excess: `it was not saved to ${target.description}` };
      usedRules.add(allowingRule);
    }
  }
  const isNeeded = (rule: SavedRule): boolean => usedRules.has(rule) || otherRules.includes(rule);
  return { rules: usedRules.size > 0 ? rules.filter(isNeeded) : rules };
}

/** Whether an exact rule without a record, such as a suggested one, would allow every push of `analyzed`. */
export function namesEveryPushTarget({ facts, textFacts }: AnalyzedRequest): boolean {
  return (
    !hasUnknownPush(facts) &&
    listPushes(facts).every((push) =>
      listPushTargets([push]).every((target) => isNamedTarget(target, push, listPushArguments(textFacts))),
    )
  );
}

/** `wordLists` are those of a rule without a record. They name nothing for a push in a followed script. */
function isNamedTarget(target: PushTarget, { source }: Push, wordLists: string[][]): boolean {
  return source.step ? target.isNamedBy([]) : wordLists.some((words) => target.isNamedBy(words));
}

/** Lists the program and the arguments that `pattern` fixes. */
export function listRuleWords(pattern: RulePattern): string[] {
  if (pattern.type === "option-list") return [pattern.program, ...pattern.words, ...pattern.requiredOptions];
  return pattern.type === "pattern" ? pattern.words : [];
}

function listPushArguments({ invocations }: AssessmentFacts): string[][] {
  return invocations
    .map(({ program, args }) => [program, ...args.map(({ text }) => text)])
    .filter((words) => words[0] === "git" && isPushCommand(words));
}

/** Returns undefined if git pushes nothing for `ref`. */
function resolveTarget({ remote = "", urls }: Push, ref: PushedRef): PushTarget | undefined {
  const scope = describeRefScope(ref);
  if (!scope) return undefined;
  const isDeletion = "destination" in ref && ref.source === undefined;
  const action = isDeletion ? "delete" : ref.isForced ? "force-push to" : "push to";
  const location = urls.join() === remote ? remote : `${remote} (${urls.join(", ")})`;
  return {
    id: computeDigest(JSON.stringify([remote, urls, action, scope.phrase])),
    // The words of a rule may fix the branch, so its sentence must not promise every one.
    description: `${action} ${scope.phrase.replace(/^any /, "a ")} ${location}`,
    isNamedBy: (words) =>
      (remote === IMPLIED_REMOTE || words.includes(remote)) &&
      (!ref.isForced || words.some((word) => FORCE_WORD.test(word))) &&
      (!scope.isNamedBy || words.some(scope.isNamedBy)),
  };
}

/** `phrase` is a hash input. Without `isNamedBy`, a rule's words need not name the refs. */
function describeRefScope(
  ref: PushedRef,
): { phrase: string; isNamedBy?: (word: string) => boolean } | undefined {
  switch (ref.kind) {
    case "nothing":
    case "refused":
    case "unknown":
      return undefined;
    case "pattern":
      return { phrase: `the refs ${ref.source} of`, isNamedBy: (word) => word.includes(ref.source) };
    case "branch":
    case "tag":
    case "ref":
      break;
    default: {
      const [phrase, wordPattern] = REF_SETS[ref.kind];
      return { phrase, isNamedBy: (word) => wordPattern.test(word) };
    }
  }
  const { kind, source, destination, defaultBranch, isForced } = ref;
  const isNamedBy = (word: string): boolean =>
    word.replace(/^\+?(?:.*:)?(?:(?:refs\/)?(?:heads|tags)\/)?/, "") === destination;
  if (defaultBranch) return { phrase: "the default branch of", isNamedBy };
  // A push that may drop commits is bound to the ref's name, as is one that may create any kind of ref.
  if (source === undefined || kind === "ref") return { phrase: `the ${kind} ${destination} of`, isNamedBy };
  if (kind === "tag") return { phrase: "the tags of", isNamedBy };
  return { phrase: isForced ? `the branch ${destination} of` : "any non-default branch of" };
}
