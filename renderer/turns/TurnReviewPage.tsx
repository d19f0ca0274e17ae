import { ArrowLeft } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useRef, useState } from "react";
import type { ActionInputs, RestorePreviewView, Result, TurnReviewView } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { SessionLocation } from "../components/SessionLocation.tsx";
import { formatCount } from "../format-count.ts";
import { getAriaKeyShortcuts } from "../keys.ts";
import { RestoreDialog } from "../pages/RestoreDialog.tsx";
import { closeTurnReview, useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { formatTimestamp } from "../time.ts";
import { useAsyncValue } from "../use-async-value.ts";
import { CallList } from "./CallList.tsx";
import { ChangedFiles, type FileActions } from "./ChangedFiles.tsx";
import { ExceptionList } from "./ExceptionList.tsx";

type Target = ActionInputs["openTurnReview"];

const WHOLE_SESSION = "whole-session";
const MAX_OPTION_LENGTH = 60;

export function TurnReviewPage({ initialTarget }: { initialTarget: Target }): ReactNode {
  const ref = useRef<HTMLElement>(null);
  const [target, setTarget] = useState(initialTarget);
  const [pendingPreview, setPendingPreview] = useState<Promise<Result<RestorePreviewView>>>();
  const loaded = useAsyncValue(
    useCallback(async () => ({ target, result: await bridge.openTurnReview(target) }), [target]),
    undefined,
  );
  const result = loaded?.result;
  const review = result && "value" in result ? result.value : undefined;
  const isLoading = loaded?.target !== target;
  const reloadReview = (): void => {
    if (review?.turnId) setTarget({ turnId: review.turnId, isWholeSession: review.isWholeSession });
  };
  // A running turn is loaded again when it ends. Until then, nothing moves while the user reads.
  const isWorking = useAppStore(({ sessions }) =>
    sessions.some(
      ({ id, state }) => id === review?.sessionId && (state === "working" || state === "waiting"),
    ),
  );
  if (!isLoading && review?.isRunning && !isWorking) reloadReview();
  useEffect(() => ref.current!.focus(), []);
  const previewRestore = (fileIndex?: number): void =>
    setPendingPreview(bridge.previewTurnRestore({ reviewId: review!.reviewId, fileIndex }));

  return (
    <section
      ref={ref}
      className="page turn-review"
      aria-labelledby="turn-review-title"
      aria-busy={isLoading}
      tabIndex={0}
    >
      <header>
        <button
          className="icon"
          aria-label="Back"
          title="Back (Esc)"
          aria-keyshortcuts={getAriaKeyShortcuts("postpone")}
          onClick={closeTurnReview}
        >
          <ArrowLeft aria-hidden />
        </button>
        <h1 id="turn-review-title">Review changes</h1>
        {review?.turnId && <TurnSelect review={review} target={target} onChange={setTarget} />}
        {review?.canRestore && (
          <button disabled={isLoading} onClick={() => previewRestore()}>
            Restore all…
          </button>
        )}
      </header>
      <div>
        {!result && (
          <p className="empty" role="status">
            Comparing the checkpoints…
          </p>
        )}
        {result && "error" in result && (
          <p className="empty" role="alert">
            The review cannot be opened: {result.error}
          </p>
        )}
        {review && (
          <ReviewContent
            key={`${review.turnId} ${review.isWholeSession}`}
            review={review}
            onRestore={previewRestore}
            onReload={reloadReview}
          />
        )}
      </div>
      {pendingPreview && (
        <RestoreDialog
          pendingPreview={pendingPreview}
          onClose={() => setPendingPreview(undefined)}
          onRestored={reloadReview}
        />
      )}
    </section>
  );
}

function TurnSelect({
  review,
  target,
  onChange,
}: {
  review: TurnReviewView;
  target: Target;
  onChange: (target: Target) => void;
}): ReactNode {
  const { turns, turnId } = review;
  return (
    <select
      aria-label="Turn"
      value={target.isWholeSession ? WHOLE_SESSION : (target.turnId ?? turnId)}
      onChange={({ target: { value } }) =>
        onChange(
          value === WHOLE_SESSION ? { turnId: turns.at(-1)!.id, isWholeSession: true } : { turnId: value },
        )
      }
    >
      <option value={WHOLE_SESSION}>Whole session</option>
      {turns
        .map(({ id, startedAt, prompt }, index) => (
          <option key={id} value={id}>
            Turn {index + 1} of {turns.length} · {prompt ? shortenPrompt(prompt) : formatTimestamp(startedAt)}
          </option>
        ))
        .toReversed()}
    </select>
  );
}

function shortenPrompt(prompt: string): string {
  const characters = [...prompt];
  return characters.length > MAX_OPTION_LENGTH
    ? `${characters.slice(0, MAX_OPTION_LENGTH).join("")}…`
    : prompt;
}

function ReviewContent({
  review,
  onRestore,
  onReload,
}: FileActions & { review: TurnReviewView; onReload: () => void }): ReactNode {
  const { reviewId, name, turns, turnId, isWholeSession, isRunning, files, entries, lastMessage } = review;
  const loaded = useAsyncValue(
    useCallback(
      async () => ({ reviewId, result: await bridge.summarizeTurnFiles({ reviewId }) }),
      [reviewId],
    ),
    undefined,
  );
  const summaryResult = loaded?.reviewId === reviewId ? loaded.result : undefined;
  const filesHeading = useRef<HTMLHeadingElement>(null);
  const callsHeading = useRef<HTMLHeadingElement>(null);
  const turn = isWholeSession ? turns[0] : turns.find(({ id }) => id === turnId);
  const calls = entries.filter(({ ending }) => ending !== "restored");
  const lastRestore = entries.findLast(({ ending }) => ending === "restored");
  const period = isWholeSession ? "session" : "turn";
  return (
    <>
      <p className="turn-facts">
        {name && (
          <span>
            {name.remote && <span className="tag">Remote</span>}{" "}
            <b>
              <PlainText text={name.agent} />
            </b>{" "}
            <SessionLocation {...name} />
          </span>
        )}
        {turn && <span className="aside">{formatTimestamp(turn.startedAt)}</span>}
        {files.length > 0 && (
          <button className="link" onClick={() => moveToHeading(filesHeading.current!)}>
            {formatCount(files.length, "file")}
          </button>
        )}
        {calls.length > 0 && (
          <button className="link" onClick={() => moveToHeading(callsHeading.current!)}>
            {formatCount(calls.length, "call")}
          </button>
        )}
      </p>
      {!isWholeSession && turn?.prompt && (
        <p className="turn-prompt">
          <span className="aside">You asked:</span> <PlainText text={turn.prompt} isProse />
        </p>
      )}
      {isRunning && (
        <p className="turn-banner">
          <span>The agent is still working. This is the state so far.</span>
          <button className="link" onClick={onReload}>
            Refresh
          </button>
        </p>
      )}
      {lastRestore && (
        <p className="turn-banner">
          You restored files on {formatTimestamp(lastRestore.arrivedAt)}, which History can undo. This page
          still shows the {period} as it was.
        </p>
      )}
      {turn ? (
        <ExceptionList {...{ review, summaryResult, onRestore }} />
      ) : (
        <p className="empty">No turn of this session was recorded.</p>
      )}
      {lastMessage && (
        <div className="last-message">
          <p id="last-message-label" className="aside">
            The agent’s last message, in its own words
          </p>
          <section aria-labelledby="last-message-label" tabIndex={0}>
            <PlainText text={lastMessage} isProse />
          </section>
        </div>
      )}
      {(review.isCompared || files.length > 0) && (
        <h2 ref={filesHeading} tabIndex={-1}>
          {describeFileCounts(files)} during this {period}
        </h2>
      )}
      <ChangedFiles
        review={review}
        summaries={summaryResult && "value" in summaryResult ? summaryResult.value : []}
        onRestore={onRestore}
      />
      {turn && (
        <h2 ref={callsHeading} tabIndex={-1}>
          {calls.length === 0 ? "No call was recorded" : formatCount(calls.length, "call")}
        </h2>
      )}
      <CallList entries={calls} />
    </>
  );
}

/** The counts are those of the finish notification. */
function describeFileCounts(files: TurnReviewView["files"]): string {
  const deletedCount = files.filter(({ action }) => action === "deleted").length;
  const unknownCount = files.filter(({ action }) => action === "unknown").length;
  const changedCount = files.length - deletedCount - unknownCount;
  if (changedCount + deletedCount === 0)
    return unknownCount === 0 ? "No file changed" : `${formatCount(unknownCount, "file")} may have changed`;
  const prefix = unknownCount > 0 ? "At least " : "";
  if (changedCount === 0) return `${prefix}${formatCount(deletedCount, "file")} deleted`;
  const deleted = deletedCount > 0 ? ` and ${deletedCount.toLocaleString("en")} deleted` : "";
  return `${prefix}${formatCount(changedCount, "file")} changed${deleted}`;
}

function moveToHeading(heading: HTMLElement): void {
  heading.scrollIntoView();
  heading.focus();
}
