import type { ReactNode } from "react";
import { bridge } from "../bridge.ts";
import { getAriaKeyShortcuts, preventActivationWithReason, useShortcut, useShortcutHint } from "../keys.ts";
import { formatCount } from "../format-count.ts";
import { useObstruction } from "../review/obstruction.ts";
import { Review } from "../review/Review.tsx";
import { restartAllowDelay, selectNeighbor, useAppStore } from "../state.ts";
import { LastOutcome } from "./LastOutcome.tsx";
import { QueueList } from "./QueueList.tsx";
import { UnsentReason } from "./UnsentReason.tsx";
import { EmptyQueue } from "./EmptyQueue.tsx";

export function RequestsPage(): ReactNode {
  const unsentReason = useAppStore((state) => state.unsentReason);
  return (
    <>
      {unsentReason && <UnsentReason key={unsentReason.requestId} {...unsentReason} />}
      <RequestsContent />
    </>
  );
}

function RequestsContent(): ReactNode {
  const lastOutcome = useAppStore((state) => state.lastOutcome);
  const isEmpty = useAppStore((state) => state.pendingRequests.length === 0);
  const openedRequest = useAppStore((state) => state.openedRequest);
  const matchingCount = useAppStore((state) => state.matchingCount);
  useShortcut("next", () => selectNeighbor(1));
  useShortcut("previous", () => selectNeighbor(-1));
  if (isEmpty) return lastOutcome ? <LastOutcome {...lastOutcome} /> : <EmptyQueue />;
  return (
    <>
      {matchingCount > 0 && <MatchingOffer matchingCount={matchingCount} />}
      <div className="requests">
        <QueueList />
        {openedRequest && <Review key={openedRequest.request.id} {...openedRequest} />}
      </div>
    </>
  );
}

function MatchingOffer({ matchingCount }: { matchingCount: number }): ReactNode {
  const answerOffer = (accept: boolean): void => {
    useAppStore.setState({ matchingCount: 0 });
    restartAllowDelay();
    if (accept) void bridge.allowMatching();
  };
  const keyHint = useShortcutHint("matching");
  const isObstructed = useObstruction() !== undefined;
  useShortcut("matching", () => isObstructed || answerOffer(true));
  return (
    <div className="banner" role="status">
      <p>The new rule also covers {formatCount(matchingCount, "waiting request")}.</p>
      <button onClick={() => answerOffer(false)}>Not now</button>
      <button
        aria-keyshortcuts={getAriaKeyShortcuts("matching")}
        title={keyHint}
        disabled={isObstructed}
        onKeyDown={preventActivationWithReason}
        onClick={() => answerOffer(true)}
      >
        Apply the rule
      </button>
    </div>
  );
}
