import type { Assessment } from "../assessment/assessment.ts";
import type { StatementPart } from "../assessment/consequences/statement-parts.ts";
import { describeOperation } from "../assessment/consequences/statements.ts";
import { type DisplayText, toDisplayText } from "../display/display-text.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { redactLine } from "../display/redact.ts";
import { sanitizeText } from "../display/sanitize.ts";
import { listMaskedValues, listMaskedValuesWithin } from "../inspect/text-analysis.ts";
import type { Consequence } from "../protocol/bridge.ts";
import { toRelativePath } from "../text/paths.ts";

const MAX_STATEMENTS = 20;
const MAX_NAME_LENGTH = 200;
const OVERFLOW_STATEMENT: Consequence = [
  { text: toDisplayText("More follows, too much to list, and is not checked here.") },
];

/** Returns the sentences for the operations of `assessment`. Without the disk, there are none. */
export function describeConsequences(
  { subject, scripts, facts, disk }: Assessment,
  redactName = (name: string, knownValues?: string[]): DisplayText => redactLine(name, { knownValues }),
): Consequence[] {
  if (!disk) return [];
  const stepTexts = new Map(
    scripts.flatMap(({ steps }) => steps.map(({ step, textAnalysis }) => [step, textAnalysis])),
  );
  const consequences = new Map<string, Consequence>();
  for (const operation of facts.operations) {
    const text =
      stepTexts.get(operation.source.step!) ?? (subject.kind === "script" ? subject.text : undefined);
    for (const parts of describeOperation(operation, (path) => toRelativePath(path, disk.directory))) {
      const knownValues = text && [
        ...listMaskedValues(text),
        ...listMaskedValuesWithin(text, operation.source),
      ];
      const consequence = formatStatement(parts, (name) => redactName(name, knownValues));
      consequences.set(JSON.stringify(consequence), consequence);
      if (consequences.size > MAX_STATEMENTS)
        return [...consequences.values()].with(MAX_STATEMENTS, OVERFLOW_STATEMENT);
    }
  }
  return [...consequences.values()];
}

export function formatStatement(
  parts: StatementPart[],
  redactName: (name: string) => DisplayText,
): Consequence {
  return parts
    .filter((part) => part !== "")
    .map((part) =>
      typeof part === "string"
        ? { text: sanitizeText(part) }
        : {
            text: truncateDisplayText(redactName(part.name), MAX_NAME_LENGTH),
            isName: true,
          },
    );
}
