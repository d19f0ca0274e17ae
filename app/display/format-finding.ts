import { FINDING_CATALOG } from "../findings/catalog.ts";
import type { Severity } from "../findings/codes.ts";
import type { FileSource, Finding, FindingSource, PathOperation } from "../findings/finding.ts";
import type { Span } from "../text/span.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "./display-text.ts";
import { truncateDisplayText } from "./preview.ts";
import { redactLine } from "./redact.ts";
import { formatInteger } from "../text/counts.ts";

/** A finding with its formatted `message`, for display and for the library API. */
export interface FormattedFinding extends Span {
  code: string;
  severity: Severity;
  message: DisplayText;
}

const MAX_SUBJECT_LENGTH = 160;
const MAX_DETAIL_LENGTH = 360;
const OVERFLOW_MESSAGE = "More of the same follows, too much to list.";

const OPERATION_VERBS: Record<PathOperation, string> = {
  read: "Reads",
  write: "Changes",
  delete: "Deletes",
  move: "Moves",
  mention: "Touches",
  "possible-write": "May change",
};

export const SOURCE_LABELS: Record<FindingSource, DisplayText> = {
  directory: toDisplayText("the folder"),
  description: toDisplayText("the description"),
  agent: toDisplayText("the caller’s name"),
};

/** Builds the message of `finding`. `knownSecrets` are masked values, which the message must not quote. */
export function formatFinding(
  finding: Finding,
  knownSecrets?: readonly string[],
  redactName = (name: string): DisplayText => redactLine(name, { knownValues: knownSecrets }),
): FormattedFinding {
  const {
    type,
    code,
    severity,
    start,
    end,
    subject = "",
    detail = "",
    operation = "read",
    count = 0,
    source,
  } = finding;
  const placeholders: Record<string, () => string> = {
    subject: () => truncateDisplayText(redactName(subject), MAX_SUBJECT_LENGTH),
    detail: () => truncateDisplayText(redactName(detail), MAX_DETAIL_LENGTH),
    operation: () => OPERATION_VERBS[operation],
    count: () => formatInteger(count),
    s: () => (count === 1 ? "" : "s"),
  };
  const template = finding.isOverflow ? OVERFLOW_MESSAGE : FINDING_CATALOG[type].message;
  // The template is a constant, and each placeholder that holds raw text has been sanitized.
  const text = template.replaceAll(/\{(\w+)\}/g, (_match, name: string) =>
    placeholders[name]!(),
  ) as DisplayText;
  return {
    code,
    severity,
    message: source ? formatDisplayText`In ${formatSource(source, redactName)}: ${text}` : text,
    start,
    end,
  };
}

function formatSource(
  source: FindingSource | FileSource,
  redactName: (name: string) => DisplayText,
): DisplayText {
  if (typeof source === "string") return SOURCE_LABELS[source];
  const path = truncateDisplayText(redactName(source.path), MAX_SUBJECT_LENGTH);
  return source.line === undefined ? path : formatDisplayText`${path}, line ${source.line}`;
}
