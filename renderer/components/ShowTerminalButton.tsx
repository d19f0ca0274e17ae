import { SquareTerminal } from "lucide-react";
import { type ReactNode, useCallback } from "react";
import { bridge } from "../bridge.ts";
import { useAsyncValue } from "../use-async-value.ts";
import { useAppStore } from "../state.ts";

interface Props {
  sessionId: string;
  /** The id of the element that names the session. */
  describedBy?: string;
  className?: string;
}

/** Renders a button only if exactly one terminal matches. That is checked again whenever the window is activated. */
export function ShowTerminalButton({ sessionId, describedBy, className }: Props): ReactNode {
  const activationCount = useAppStore((state) => state.activationCount);
  const findTerminal = useCallback(() => bridge.canShowTerminal({ sessionId }), [sessionId]);
  const availability = useAsyncValue(findTerminal, activationCount);
  if (availability === "ambiguous") return <span className="aside">Terminal unknown: several match</span>;
  if (!availability) return null;
  return (
    <button
      className={className}
      aria-describedby={describedBy}
      onClick={() => void bridge.showTerminal({ sessionId })}
    >
      <SquareTerminal aria-hidden /> Show terminal
    </button>
  );
}
