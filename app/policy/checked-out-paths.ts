// A path is proved harmless on the disk as it is now, which a checkout earlier in the command may replace.
import type { AssessmentFacts } from "../assessment/assessment.ts";

/** A limit of every rule. Smart mode alone covers no checkout, so a request that has one always has a rule. */
export function findCheckedOutPath(facts: AssessmentFacts): string | undefined {
  for (const operation of facts.operations)
    if (
      operation.type === "file" &&
      operation.followsCheckout &&
      operation.access !== "delete" &&
      operation.source.step === undefined
    )
      return `an earlier part of the command may change ${operation.subject}`;
  return undefined;
}
