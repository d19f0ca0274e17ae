import { getAgentName } from "../agents/manifests.ts";
import { MAX_FIELD_LENGTH } from "../assessment/assess-request.ts";
import type { Assessment } from "../assessment/assessment.ts";
import type { UnnamedValues } from "../assessment/edits/assess-edits.ts";
import type { DisplayText } from "../display/display-text.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { applyReplacements, overlayReplacements } from "../display/replacements.ts";
import { escapeLineBreaks } from "../display/sanitize.ts";
import { createRepeatMasker } from "../display/secrets/repeats.ts";
import type { RequestSummary } from "../protocol/bridge.ts";
import type { EntryDetails } from "../protocol/history.ts";
import type { CardWriter } from "./card-writer.ts";
import { getDialogHeadline } from "./dialogs.ts";
import { maskUnnamedValues } from "./edits/unnamed-values.ts";
import { describeChanges } from "./edits/headline.ts";
import { renderEntryDetails } from "./entry-details.ts";
import { formatDirectoryName, formatLabel, skipLeadingCd } from "./labels.ts";
import { renderOutline } from "./outline.ts";
import { layOutRequest, TOOL_HEADING } from "./request-rows.ts";
import type { SharedText } from "./shared-transcript.ts";

/** The request as it was sent, without the files around it, at the storage level. */
export interface RequestTranscript {
  summary: RequestSummary;
  directory: DisplayText;
  transcript: DisplayText;
  /** What history keeps: `transcript` with its `unnamedValues` masked. */
  storedText: DisplayText;
  /** What history keeps of a call that nobody was asked about: `storedText` without the content of any file. */
  outline: DisplayText;
  /** What history keeps of the assessment. */
  details?: EntryDetails;
  /** The rows of the request as a chat may get them. */
  sentText: SharedText;
  unnamedValues: UnnamedValues;
  /** Raw: the values that the storage level masks, so that a reason that quotes one is masked too. */
  secrets: string[];
}

const MAX_RETAINED_SECRETS = 1000;
const MAX_HEADLINE_LENGTH = 160;
/** The value in a diff row that has the form of a line of `.env`. */
const ASSIGNED_VALUE = /(?<=^[-+ ](?:export )?[A-Z][A-Z\d_]{0,80}=)(?!⟨secret[^⟩]*⟩$).+/gm;
/** The value of such an assignment anywhere in a command or an argument. */
const INLINE_VALUE = /(?<=\b[A-Z][A-Z\d_]{0,80}=)(?!["']?⟨secret)(?:"[^"\n]*"|'[^'\n]*'|[^\s"']+)/g;
const UNCHECKED_MARKER = "⟨secret: unchecked value⟩";

/** `writer` has the rows of the request's own text, if they are already laid out. */
export function renderTranscript(assessment: Assessment, writer?: CardWriter): RequestTranscript {
  const { request, facts, secrets, unnamedValues, disk } = assessment;
  const { subject, agent, cwd = "" } = request;
  const textAssessment = disk?.textAssessment ?? assessment;
  const { rows, sharedTranscript } = writer ?? layOutRequest(textAssessment, { isTextOnly: true }).writer;
  // The disk can show that an unnamed value in the request is a secret.
  const maskRepeats = createRepeatMasker(secrets);
  const transcript = maskRepeats(rows.transcript);
  const headline = getDialogHeadline(subject) ?? buildHeadline(textAssessment, transcript, maskRepeats);
  const storedText = maskUncheckedValues(assessment, transcript);
  const outline = renderOutline(textAssessment);
  return {
    summary: {
      kind: subject.kind,
      agent: formatLabel(getAgentName(agent ?? "") ?? (agent?.trim() || "A local program")),
      project: formatDirectoryName(cwd),
      headline: truncateDisplayText(escapeLineBreaks(headline), MAX_HEADLINE_LENGTH),
      risk: facts.risk,
      remote: request.remote === true,
    },
    directory: formatLabel(cwd, MAX_FIELD_LENGTH),
    transcript,
    storedText,
    outline:
      outline === undefined
        ? storedText
        : subject.kind === "edit"
          ? maskRepeats(outline)
          : maskUncheckedValues(assessment, maskRepeats(outline)),
    details: renderEntryDetails(assessment, maskRepeats),
    sentText: sharedTranscript.toSharedText(maskRepeats),
    unnamedValues,
    secrets: secrets.slice(0, MAX_RETAINED_SECRETS),
  };
}

/** Returns the request on one line, at the storage level, since the tray and notifications show it. */
function buildHeadline(
  { request: { subject, cwd = "" }, subject: assessed }: Assessment,
  transcript: DisplayText,
  maskRepeats: (text: DisplayText) => DisplayText,
): DisplayText {
  if (subject.kind === "edit") return maskRepeats(describeChanges(subject.changes, cwd));
  if (assessed.kind !== "script")
    return transcript.slice(TOOL_HEADING.length).replaceAll(/\n */g, " · ") as DisplayText;
  const { source, replacements, getStorageMasks } = assessed.text;
  const text = maskRepeats(
    applyReplacements(source.text, overlayReplacements(replacements, getStorageMasks())),
  );
  return subject.kind === "shell" ? skipLeadingCd(text) : text;
}

/** Until the disk is read, a link may make any file that the request writes a credential file. */
function maskUncheckedValues(assessment: Assessment, transcript: DisplayText): DisplayText {
  const { request, facts, unnamedValues, disk } = assessment;
  const { subject } = request;
  const isUnread = facts.diskDependency !== "none" && !disk;
  if (subject.kind !== "edit") {
    const mayWrite =
      facts.operations.length > 0 ||
      assessment.arguments.some(({ path }) => path?.access === "possible-write");
    return isUnread && mayWrite
      ? (transcript.replaceAll(INLINE_VALUE, UNCHECKED_MARKER) as DisplayText)
      : transcript;
  }
  const text = isUnread
    ? (transcript.replaceAll(ASSIGNED_VALUE, UNCHECKED_MARKER) as DisplayText)
    : transcript;
  return maskUnnamedValues(text, isUnread ? "any" : unnamedValues, (index) => {
    const change = subject.changes[index];
    return change?.action === "replace" && change.before !== "";
  });
}
