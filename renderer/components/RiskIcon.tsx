import { Info, OctagonAlert, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Severity } from "../../app/protocol/bridge.ts";

const ICONS = { note: Info, caution: TriangleAlert, danger: OctagonAlert };
const NAMES = { note: "Note", caution: "Caution", danger: "Danger" };

/** Each `severity` has a distinct icon and label, so that color is never the only indicator. */
export function RiskIcon({ severity }: { severity: Severity }): ReactNode {
  const Icon = ICONS[severity];
  return (
    <span className={`risk-icon ${severity}`} role="img" aria-label={NAMES[severity]}>
      <Icon aria-hidden />
    </span>
  );
}
