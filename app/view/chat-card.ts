// Lays a request out for a chat, and decides whether that card is complete enough to be allowed.
import {
  type DisplayText,
  formatDisplayText,
  joinDisplayText,
  toDisplayText,
} from "../display/display-text.ts";
import { buildPreview, type Markup, truncateDisplayText } from "../display/preview.ts";
import { createRepeatMasker } from "../display/secrets/repeats.ts";
import { sortBySeverity } from "../findings/codes.ts";
import { maskDisplayForStorage } from "../inspect/storage.ts";
import type { Card, QuestionView, Row, TextRun } from "../protocol/bridge.ts";
import { RIGHT_TO_LEFT_PATTERN } from "../text/right-to-left.ts";
import { getAllowRequirements } from "./allow-requirements.ts";
import { maskReplacementRows } from "./edits/unnamed-values.ts";
import type { RequestView } from "./request-view.ts";

/** Why a chat card cannot be allowed or answered. */
export type ChatRestriction =
  "danger" | "too-long" | "masked" | "private-file" | "right-to-left" | "unchecked" | "needs-text";

export interface ChatQuestion {
  /** The label of each option's button. */
  labels: DisplayText[];
  isMultiple: boolean;
}

export interface ChatCard {
  /** Escaped for the platform. It holds every caller-supplied string of the card. */
  body: string;
  restriction?: ChatRestriction;
  questions?: ChatQuestion[];
}

export interface ChatCardInput {
  view: RequestView;
  sessionName: DisplayText;
  /** Whether a copy will be saved. */
  copyText?: DisplayText;
  markup: Markup;
  maxBodyLength: number;
}

const MAX_OPTION_COUNT = 20;
const MAX_LABEL_LENGTH = 48;
const SEVERITY_LABELS = { danger: "Danger", caution: "Caution", note: "Note" } as const;

export function renderChat({ view, sessionName, copyText, markup, maxBodyLength }: ChatCardInput): ChatCard {
  const { card, summary, sharedText } = view;
  const maskRepeats = createRepeatMasker(view.secrets);
  let hasExtraMasks = sharedText.hasExtraMasks;
  const maskField = (text: DisplayText): DisplayText => {
    // Only the start of a long text can be sent, so its end is not searched.
    const head = truncateDisplayText(text, 2 * maxBodyLength);
    const masked = maskRepeats(maskDisplayForStorage(head));
    hasExtraMasks ||= masked !== head;
    return masked;
  };
  // The diff of a file that may not be sent is replaced by the change as the agent sent it.
  const rows = summary.kind === "edit" && sharedText.hasPrivateRows ? view.sentText : sharedText;
  // The buttons of several questions refer to them as Q1, Q2 and so on.
  const questionTexts = (card.questions ?? []).map((question, index, { length }) => {
    const text = maskField(formatQuestion(question));
    return length > 1 ? formatDisplayText`Q${index + 1} ${text}` : text;
  });
  // Only the file could have shown whether a replacement is a secret's value.
  const unnamedValues = view.isUnchecked ? "any" : view.unnamedValues;
  const rowText = maskReplacementRows(maskRepeats(rows.text), rows.replacements, unnamedValues);
  hasExtraMasks ||= !view.isUnchecked && rowText !== rows.text;
  const requestText = joinDisplayText([...questionTexts, rowText].filter(Boolean), "\n");
  const details = joinDisplayText(listDetails(card, copyText, maskField), "\n");

  // The prefix keeps a line of the request from being mistaken for a line of the card.
  const quoted = `│ ${requestText.replaceAll("\n", "\n│ ")}` as DisplayText;
  const formatBody = (request: DisplayText, rest: DisplayText): DisplayText =>
    joinDisplayText([sessionName, request, rest].filter(Boolean), "\n");
  const whole = buildPreview(formatBody(quoted, details), maxBodyLength, markup);
  const isWhole = whole.complete && rows.omittedLength === 0;
  const body = isWhole
    ? whole.text
    : shortenBody({ quoted, details, formatBody, markup, maxBodyLength, omittedLength: rows.omittedLength });

  const questions = card.questions?.map(({ options, isMultiple }) => ({
    labels: options.map(({ label }) => truncateDisplayText(maskField(flattenRows(label)), MAX_LABEL_LENGTH)),
    isMultiple,
  }));
  const optionCounts = questions?.map(({ labels }) => labels.length) ?? [];
  const isProse = summary.kind === "question" || summary.kind === "plan";
  const { needsAcknowledgement, needsReveal } = getAllowRequirements(view);
  const conditions: Record<ChatRestriction, boolean> = {
    danger: needsAcknowledgement,
    "too-long": !isWhole || optionCounts.reduce((sum, count) => sum + count, 0) > MAX_OPTION_COUNT,
    "private-file": sharedText.hasPrivateRows,
    masked: hasExtraMasks || needsReveal,
    "right-to-left": !isProse && RIGHT_TO_LEFT_PATTERN.test(requestText),
    unchecked: view.isUnchecked === true,
    "needs-text": optionCounts.includes(0),
  };
  const restriction = (Object.keys(conditions) as ChatRestriction[]).find((name) => conditions[name]);
  return { body, restriction, questions };
}

interface BodyParts extends Pick<ChatCardInput, "markup" | "maxBodyLength"> {
  quoted: DisplayText;
  details: DisplayText;
  omittedLength: number;
  formatBody: (request: DisplayText, details: DisplayText) => DisplayText;
}

/** Shortens the request and its details separately, so that a long request cannot displace its findings. */
function shortenBody({
  quoted,
  details,
  omittedLength,
  formatBody,
  markup,
  maxBodyLength,
}: BodyParts): string {
  // The marker counts the characters that the transcript omitted too.
  const padded = `${quoted}${"…".repeat(omittedLength)}` as DisplayText;
  for (let limit = maxBodyLength; ; limit = Math.floor(limit * 0.8)) {
    const shortDetails = truncateDisplayText(details, Math.max(Math.floor(limit / 2), limit - padded.length));
    const request = truncateDisplayText(padded, Math.min(limit - shortDetails.length, quoted.length));
    const preview = buildPreview(formatBody(request, shortDetails), maxBodyLength, markup);
    if (preview.complete || limit === 0) return preview.text;
  }
}

function flattenRuns(runs: TextRun[]): DisplayText {
  return joinDisplayText(
    runs.map(({ text }) => text),
    "",
  );
}

function flattenRows(rows: Row[]): DisplayText {
  return joinDisplayText(
    rows.map(({ runs }) => flattenRuns(runs)),
    "\n",
  );
}

function formatQuestion({ header, text, options, isMultiple }: QuestionView): DisplayText {
  const optionLines = options.flatMap(({ label, description, preview }, index) => [
    formatDisplayText`${index + 1}. ${flattenRows(label)}`,
    ...[...description, ...preview].map(({ runs }) => formatDisplayText`   ${flattenRuns(runs)}`),
  ]);
  const hint = isMultiple ? toDisplayText("(Choose one or more)") : toDisplayText("");
  return joinDisplayText(
    [flattenRows(header), flattenRows(text), hint, ...optionLines].filter(Boolean),
    "\n",
  );
}

/** Lists the lines below the request, the most important first. */
function listDetails(
  { findings, effects, consequences, language, directory, description }: Card,
  copyText: DisplayText | undefined,
  maskField: (text: DisplayText) => DisplayText,
): DisplayText[] {
  const formatEffect = ({ verb, names, more }: Card["effects"][number]): DisplayText => {
    const list = formatDisplayText`This will ${verb.toLowerCase() as DisplayText} ${joinDisplayText(names, ", ")}`;
    return more > 0 ? formatDisplayText`${list} and ${more} more` : list;
  };
  const lines = [
    ...sortBySeverity([...findings]).map(
      ({ severity, message }) => formatDisplayText`${toDisplayText(SEVERITY_LABELS[severity])}: ${message}`,
    ),
    ...(copyText ? [copyText] : []),
    ...effects.map(formatEffect),
    ...consequences.map(flattenRuns),
    ...(language ? [formatDisplayText`Language: ${language}`] : []),
    ...(directory ? [formatDisplayText`In folder: ${flattenRuns(directory)}`] : []),
  ].map(maskField);
  // The description is masked without its label, since a value at the start of a line extends further.
  return description
    ? [...lines, formatDisplayText`Caller’s claim: ${maskField(flattenRuns(description))}`]
    : lines;
}
