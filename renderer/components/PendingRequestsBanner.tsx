import type { ReactNode } from "react";
import { navigateTo, useAppStore } from "../state.ts";
import { formatCount } from "../format-count.ts";

/** Announces requests that arrived while a dialog or text field on another page was in use. */
export function PendingRequestsBanner(): ReactNode {
  const pendingCount = useAppStore((state) => (state.hasUnseenRequest ? state.pendingRequests.length : 0));
  if (pendingCount === 0) return null;
  return (
    <div className="banner" role="status">
      <p>
        <b>{formatCount(pendingCount, "request")} waiting for your answer.</b>
      </p>
      <button onClick={() => navigateTo("requests")}>Show</button>
    </div>
  );
}
