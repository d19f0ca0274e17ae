import { formatInteger } from "../../text/counts.ts";

const MAX_LISTED_NAMES = 5;

/** The app's own wording, or the raw name of a file, branch or remote. */
export type StatementPart = string | { name: string };

/** Returns the first few of `names`, as in `a, b and 3 more`. */
export function listNames(names: readonly string[], maxCount = MAX_LISTED_NAMES): StatementPart[] {
  const parts = names.slice(0, maxCount).flatMap((name) => [", ", { name }]);
  return [
    ...parts.slice(1),
    names.length > maxCount ? ` and ${formatInteger(names.length - maxCount)} more` : "",
  ];
}
