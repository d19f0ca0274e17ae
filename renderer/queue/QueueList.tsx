import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, memo, type ReactNode, useEffect, useRef } from "react";
import type { PendingRequestSummary } from "../../app/protocol/bridge.ts";
import { RiskIcon } from "../components/RiskIcon.tsx";
import { SessionLocation } from "../components/SessionLocation.tsx";
import { selectRequest, selectNeighbor, useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { formatAge, useNow } from "../time.ts";

const ITEM_HEIGHT = 76;

export function QueueList(): ReactNode {
  const pendingRequests = useAppStore((state) => state.pendingRequests);
  const selectedId = useAppStore((state) => state.selectedId);
  const now = useNow(20_000);
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: pendingRequests.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ITEM_HEIGHT,
    initialRect: { width: 0, height: innerHeight },
    overscan: 4,
  });
  useEffect(() => {
    virtualizer.scrollToIndex(
      useAppStore.getState().pendingRequests.findIndex(({ id }) => id === selectedId),
    );
  }, [virtualizer, selectedId]);

  const items = virtualizer.getVirtualItems();
  return (
    <div
      ref={scroller}
      className="queue"
      role="listbox"
      aria-label="Waiting requests"
      aria-activedescendant={
        items.some(({ index }) => pendingRequests[index]!.id === selectedId) ? selectedId : undefined
      }
      tabIndex={0}
      onKeyDown={handleArrowKey}
    >
      <div style={{ height: virtualizer.getTotalSize() }}>
        {items.map(({ index }) => {
          const request = pendingRequests[index]!;
          const props = {
            request,
            index,
            requestCount: pendingRequests.length,
            age: formatAge(now - request.arrivedAt),
          };
          return <QueueItem key={request.id} isSelected={request.id === selectedId} {...props} />;
        })}
      </div>
    </div>
  );
}

function handleArrowKey(event: KeyboardEvent): void {
  if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
  event.preventDefault();
  selectNeighbor(event.key === "ArrowDown" ? 1 : -1);
}

interface QueueItemProps {
  request: PendingRequestSummary;
  index: number;
  requestCount: number;
  age: string;
  isSelected: boolean;
}

const QueueItem = memo(function QueueItem({
  request,
  index,
  requestCount: total,
  age,
  isSelected,
}: QueueItemProps): ReactNode {
  const { id, agent, task, headline, risk, remote } = request;
  return (
    // oxlint-disable-next-line jsx-a11y/click-events-have-key-events, jsx-a11y/interactive-supports-focus -- The list has the focus and the keys.
    <div
      id={id}
      role="option"
      aria-selected={isSelected}
      aria-posinset={index + 1}
      aria-setsize={total}
      style={{ top: index * ITEM_HEIGHT, height: ITEM_HEIGHT }}
      onClick={() => isSelected || void selectRequest(id)}
    >
      <div className="queue-origin">
        {remote && <span className="tag">Remote</span>}
        <span className="clipped">
          <b>
            <PlainText text={agent} />
          </b>{" "}
          {task && <PlainText text={task} isProse />}
        </span>
        <span>{age}</span>
      </div>
      <div className="queue-location clipped">
        <SessionLocation {...request} />
      </div>
      <div className="queue-headline">
        {(risk === "caution" || risk === "danger") && <RiskIcon severity={risk} />}
        <code className="clipped">
          <PlainText text={headline} />
        </code>
      </div>
    </div>
  );
});
