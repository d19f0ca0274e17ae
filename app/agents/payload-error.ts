import * as z from "zod/mini";

const MAX_ISSUE_COUNT = 5;

/** Describes why an adapter rejected a payload. Uses only text from the schema, since any payload value may be a secret. */
export function describePayloadError(error: unknown): string {
  if (!(error instanceof z.core.$ZodError))
    return `the adapter threw ${error instanceof Error ? error.name : "an exception"}`;
  const descriptions = error.issues
    .slice(0, MAX_ISSUE_COUNT)
    .map((issue) => `${issue.path.join(".") || "payload"}: expected ${describeExpectation(issue)}`);
  const omittedCount = error.issues.length - descriptions.length;
  if (omittedCount > 0) descriptions.push(`and ${omittedCount} more`);
  return descriptions.join("; ");
}

function describeExpectation(issue: z.core.$ZodIssue): string {
  if (issue.code === "invalid_type") return issue.expected;
  if (issue.code === "invalid_value") return formatAlternatives(issue.values);
  if (issue.code === "invalid_union" && "options" in issue && issue.options)
    return formatAlternatives(issue.options);
  if (issue.code === "custom" && issue.params?.expected) return String(issue.params.expected);
  return `a valid value (${issue.code})`;
}

function formatAlternatives(values: readonly unknown[]): string {
  return values.map((value) => JSON.stringify(value)).join(" or ");
}
