import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import type { FileChangeSummary, TurnFileView, TurnReviewView } from "../../app/protocol/bridge.ts";
import { RiskIcon } from "../components/RiskIcon.tsx";
import { FileList, FileName } from "../pages/FileList.tsx";
import { PlainText } from "../text/TextRuns.tsx";
import type { Summaries } from "./exceptions.ts";
import { FileDiff } from "./FileDiff.tsx";

export interface FileActions {
  onRestore: (fileIndex: number) => void;
}

interface ChangedFileProps extends FileActions {
  review: TurnReviewView;
  index: number;
  summary: FileChangeSummary | undefined;
  /** It is listed among the exceptions, where its diff starts closed. */
  isException?: boolean;
}

/** The diffs of this many files start open. */
const OPEN_FILE_COUNT = 15;
const ACTION_LABELS: Record<TurnFileView["action"], string> = {
  created: "New",
  changed: "Changed",
  deleted: "Deleted",
  renamed: "Renamed",
  unknown: "May have changed",
};

export function ChangedFiles({
  review,
  summaries,
  onRestore,
}: FileActions & { review: TurnReviewView; summaries: Summaries }): ReactNode {
  return (
    <FileList
      label="Changed files"
      files={review.files}
      renderFile={({ name }, index) => (
        <ChangedFile key={name} {...{ review, index, onRestore }} summary={summaries[index]} />
      )}
    />
  );
}

export function ChangedFile({ review, index, summary, isException, onRestore }: ChangedFileProps): ReactNode {
  const { name, action, previousName, loss, isIgnored, hasDiff, restoreProblem } = review.files[index]!;
  const [isOpen, setIsOpen] = useState(
    hasDiff && !isException && index < OPEN_FILE_COUNT && action !== "deleted" && action !== "renamed",
  );
  const nameId = useId();
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  const remarks = [
    !hasDiff &&
      !restoreProblem &&
      "No checkpoint has it. It differs now from the copy that was saved before a call.",
    restoreProblem,
    !isOpen && summary?.problem,
  ].filter(Boolean);
  return (
    <div className="changed-file">
      <div className="file-header">
        {hasDiff ? (
          <button id={nameId} className="file-name" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
            <Chevron aria-hidden /> <FileName name={name} />
          </button>
        ) : (
          <span id={nameId} className="file-name">
            <FileName name={name} />
          </span>
        )}
        <span className="file-status aside">
          <span>
            {loss === "overwritten" ? "Overwritten" : ACTION_LABELS[action]}
            {previousName && (
              <>
                {" from "}
                <PlainText text={previousName} />
              </>
            )}
            {isIgnored && ", ignored by git"}
          </span>
          {summary && summary.addedCount > 0 && (
            <span className="added-count">+{summary.addedCount.toLocaleString("en")}</span>
          )}
          {summary && summary.removedCount > 0 && (
            <span className="removed-count">−{summary.removedCount.toLocaleString("en")}</span>
          )}
          {!restoreProblem && (
            <button className="link" aria-describedby={nameId} onClick={() => onRestore(index)}>
              Restore…
            </button>
          )}
        </span>
      </div>
      {remarks.length > 0 && <p className="file-remark aside">{[...new Set(remarks)].join(" ")}</p>}
      {summary?.findings.map(({ severity, message }, findingIndex) => (
        <p key={findingIndex} className="file-remark">
          <RiskIcon severity={severity} /> <PlainText text={message} />
        </p>
      ))}
      {isOpen && <FileDiff key={review.reviewId} reviewId={review.reviewId} fileIndex={index} />}
    </div>
  );
}
