import type { ReactNode } from "react";
import { bridge } from "../bridge.ts";
import { SessionLocation } from "../components/SessionLocation.tsx";
import { ShowTerminalButton } from "../components/ShowTerminalButton.tsx";
import { useShortcut } from "../keys.ts";
import { useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";

/** Renders the repository and branch of the request `id`, and the task that the user gave its session. */
export function Caller({ id }: { id: string }): ReactNode {
  const request = useAppStore((state) => state.pendingRequests.find((candidate) => candidate.id === id));
  const sessionId = request?.sessionId;
  useShortcut("showTerminal", () => sessionId && void bridge.showTerminal({ sessionId }));
  if (!request || !(request.branch ?? sessionId)) return null;
  return (
    <div className="caller">
      <span className="caller-location clipped">
        <SessionLocation {...request} />
      </span>
      {request.task && (
        <span className="caller-task clipped" title={request.task}>
          Task: <PlainText text={request.task} isProse />
        </span>
      )}
      {sessionId && <ShowTerminalButton sessionId={sessionId} className="link" />}
    </div>
  );
}
