import { CircleCheck, CircleDashed, CircleDot, CircleHelp, Hand, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { SessionState, SessionView } from "../../app/protocol/bridge.ts";
import { SessionLocation } from "../components/SessionLocation.tsx";
import { ShowTerminalButton } from "../components/ShowTerminalButton.tsx";
import { formatCount } from "../format-count.ts";
import { PageFrame } from "../pages/PageFrame.tsx";
import { openTurnReview } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { formatAge, useNow } from "../time.ts";

const STATE_DISPLAY: Record<SessionState, { label: string; Icon: LucideIcon }> = {
  waiting: { label: "Waiting", Icon: Hand },
  finished: { label: "Finished", Icon: CircleCheck },
  working: { label: "Working", Icon: CircleDot },
  idle: { label: "Idle", Icon: CircleDashed },
  unknown: { label: "State unknown", Icon: CircleHelp },
};

/** Displayed while no request is pending. The order is stable, so that a row does not move under the pointer. */
export function SessionList({ sessions }: { sessions: SessionView[] }): ReactNode {
  const now = useNow(20_000);
  const waitingCount = sessions.filter(({ state }) => state === "waiting").length;
  const title =
    waitingCount === 0
      ? "Nothing is waiting"
      : `${formatCount(waitingCount, "session")} ${waitingCount === 1 ? "is" : "are"} waiting for you`;
  return (
    <PageFrame title={title}>
      <ul className="items sessions" aria-label="Sessions">
        {sessions.map((session) => (
          <SessionItem key={session.id} session={session} now={now} />
        ))}
      </ul>
    </PageFrame>
  );
}

function SessionItem({ session, now }: { session: SessionView; now: number }): ReactNode {
  const { id, agent, remote, state, stateChangedAt, host, title, prompt } = session;
  const { label, Icon } = STATE_DISPLAY[state];
  return (
    <li data-state={state}>
      <Icon aria-hidden />
      <div>
        <p id={id} className="clipped">
          {remote && <span className="tag">Remote</span>}{" "}
          <b>
            <PlainText text={agent} />
          </b>{" "}
          <SessionLocation {...session} />
        </p>
        {[title, prompt].map(
          (text, index) =>
            text && (
              <p key={index} className={index === 1 && title ? "clipped aside" : "clipped"}>
                <PlainText text={text} isProse />
              </p>
            ),
        )}
        <p className="aside session-state">
          {state === "waiting" ? `${label} in its ${host}` : label} · {formatAge(now - stateChangedAt)}
        </p>
      </div>
      <span className="session-actions">
        <button aria-describedby={id} onClick={() => openTurnReview({ sessionId: id })}>
          Review changes
        </button>
        <ShowTerminalButton sessionId={id} describedBy={id} />
      </span>
    </li>
  );
}
