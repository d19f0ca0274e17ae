import { Info, Pause } from "lucide-react";
import type { ReactNode } from "react";
import { bridge } from "../bridge.ts";
import { useAppStore } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";
import { RiskIcon } from "./RiskIcon.tsx";

/** App-wide status banners, shown on every page. */
export function Banners(): ReactNode {
  const { problems, settings } = useAppStore((state) => state.status);
  return (
    <div className="banners">
      {settings.paused && (
        <div className="banner" role="status">
          <Pause aria-hidden />
          <p>Paused. Every request is handed back unanswered.</p>
          <button onClick={() => void bridge.changeSettings({ paused: false })}>Resume</button>
        </div>
      )}
      {problems.map(({ message, canReplaceStore, isNotice, alertId }) => (
        <div
          key={message}
          className={isNotice ? "banner" : "banner caution"}
          role={isNotice ? "status" : "alert"}
        >
          {isNotice ? <Info aria-hidden /> : <RiskIcon severity="caution" />}
          <p>
            <PlainText text={message} />
          </p>
          {alertId !== undefined && (
            <button onClick={() => void bridge.dismissAlert({ alertId })}>Dismiss</button>
          )}
          {canReplaceStore && (
            <button onClick={() => void bridge.replaceStore()}>Set it aside and start anew</button>
          )}
        </div>
      ))}
    </div>
  );
}
