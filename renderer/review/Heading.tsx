import { ChevronLeft, ChevronRight, Timer } from "lucide-react";
import type { ReactNode } from "react";
import type { RequestKind } from "../../app/protocol/bridge.ts";
import { type OpenedRequest, selectNeighbor, useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { formatCountdown, useNow } from "../time.ts";

const REQUEST_KIND_LABELS: Record<RequestKind, string> = {
  shell: "asks to run a command",
  code: "asks to run code",
  edit: "asks to change files",
  tool: "asks to use a tool",
  question: "needs your answer",
  plan: "proposes a plan",
};

export function Heading({ request, card }: OpenedRequest): ReactNode {
  return (
    <div className="review-heading">
      {request.remote && <span className="tag">Remote</span>}
      <h1 id="asks" className="clipped">
        <b>
          <PlainText text={request.agent} />
        </b>{" "}
        {REQUEST_KIND_LABELS[request.kind]}
      </h1>
      {card.language && (
        <span className="tag clipped">
          <PlainText text={card.language} />
        </span>
      )}
      {request.deadline && <Countdown deadline={request.deadline} />}
      <Pager id={request.id} />
    </div>
  );
}

function Countdown({ deadline }: { deadline: number }): ReactNode {
  const remainingTime = formatCountdown(deadline - useNow(1000));
  return (
    <span className="countdown" role="timer" title="When the caller’s time runs out, the request is denied.">
      <Timer aria-hidden /> Times out in {remainingTime}
    </span>
  );
}

/** Replaces the queue list when the window is too narrow for it. */
function Pager({ id }: { id: string }): ReactNode {
  const pendingRequests = useAppStore((state) => state.pendingRequests);
  if (pendingRequests.length < 2) return null;
  return (
    <div className="pager">
      <button className="icon" aria-label="Previous request" onClick={() => selectNeighbor(-1)}>
        <ChevronLeft aria-hidden />
      </button>
      {pendingRequests.findIndex((request) => request.id === id) + 1}/{pendingRequests.length}
      <button className="icon" aria-label="Next request" onClick={() => selectNeighbor(1)}>
        <ChevronRight aria-hidden />
      </button>
    </div>
  );
}
