import type { DisplayText } from "../display/display-text.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { maskBareValues } from "./edits/bare-values.ts";
import type { RequestView } from "./request-view.ts";
import { hasLocalDirectory } from "./view-job.ts";

/** The value in a diff row that has the form of a line of `.env`. */
const ASSIGNED_VALUE = /(?<=^[-+ ](?:export )?[A-Z][A-Z\d_]{0,80}=)(?!⟨secret[^⟩]*⟩$).+/gm;

/** Returns the text that history keeps of `request`. `view` is its latest view, which may not include the disk yet. */
export function getStoredTranscript(request: ApprovalRequest, view: RequestView): DisplayText {
  const { subject } = request;
  if (subject.kind !== "edit") return view.transcript;
  const isUnread = hasLocalDirectory(request) && (view.contextDigest === undefined || view.isUnchecked);
  // A link may make any file a credential file.
  const transcript = isUnread
    ? (view.transcript.replaceAll(ASSIGNED_VALUE, "⟨secret: unchecked value⟩") as DisplayText)
    : view.transcript;
  return maskBareValues(transcript, isUnread ? "any" : view.bareValues, (index) => {
    const change = subject.changes[index];
    return change?.action === "replace" && change.before !== "";
  });
}
