import type { ReactNode } from "react";
import type { CardFinding, Severity } from "../../app/protocol/bridge.ts";
import { RiskIcon } from "../components/RiskIcon.tsx";
import { PlainText } from "../text/TextRuns.tsx";

interface Props {
  findings: CardFinding[];
  /** The severities to list, in display order. */
  severities: Severity[];
  onLocate: (index: number) => void;
}

export function Findings({ findings, severities, onLocate }: Props): ReactNode {
  const visibleFindings = severities.flatMap((requestedSeverity) =>
    [...findings.entries()].filter(([, { severity }]) => severity === requestedSeverity),
  );
  if (visibleFindings.length === 0) return null;
  const isNotes = severities.includes("note");
  return (
    <ul
      className={isNotes ? "findings notes" : "findings"}
      aria-label={isNotes ? "Notes" : "Warnings"}
      tabIndex={isNotes ? undefined : 0}
    >
      {visibleFindings.map(([index, { severity, message, location }]) => (
        <li key={index} className={severity}>
          <RiskIcon severity={severity} />
          <p>
            <PlainText text={message} />
          </p>
          {location && (
            <button className="link" onClick={() => onLocate(index)}>
              {location.line && location.line > 1 ? `Line ${location.line}` : "Where"}
            </button>
          )}
        </li>
      ))}
    </ul>
  );
}
