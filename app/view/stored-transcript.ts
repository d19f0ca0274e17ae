import type { DisplayText } from "../display/display-text.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import { maskBareValues } from "./edits/bare-values.ts";
import type { RequestView } from "./request-view.ts";
import { hasLocalDirectory } from "./view-job.ts";

/** Returns the text that history keeps of `request`. `view` is its latest view, which may not include the disk yet. */
export function getStoredTranscript(request: ApprovalRequest, view: RequestView): DisplayText {
  const { subject } = request;
  if (subject.kind !== "edit") return view.transcript;
  const isUnread = hasLocalDirectory(request) && (view.contextDigest === undefined || view.isUnchecked);
  return maskBareValues(view.transcript, isUnread ? "any" : view.bareValues, (index) => {
    const change = subject.changes[index];
    return change?.action === "replace" && change.before !== "";
  });
}
