import { CircleCheck, CircleMinus, CircleX } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { RequestKind } from "../../app/protocol/bridge.ts";
import { ENDING_LABELS } from "../../app/protocol/ending-labels.ts";
import { isDialogOpen, isReasonInput } from "../editing.ts";
import { hideIfEmpty, type RequestOutcome } from "../state.ts";
import { PlainText } from "../text/TextRuns.tsx";

/** How long the window keeps keyboard focus after the last request ends, or after the last input since. */
const HIDE_TIMEOUT_MS = 8000;
/** Text meant for the terminal could otherwise focus and activate a control. */
const IGNORED_KEYS = new Set(["Tab", "Enter", " "]);

const ALLOWED_TITLES: Partial<Record<RequestKind, string>> = {
  question: "Answer sent",
  plan: "Plan approved",
};

/** Replaces the last card in a focused window, so that the agent's next request arrives with focus still here. */
export function LastOutcome({ request, ending }: RequestOutcome): ReactNode {
  useHideTimeout();
  const Icon = ending === "allowed" ? CircleCheck : ending === "denied" ? CircleX : CircleMinus;
  return (
    <div className="welcome last-outcome" data-ending={ending}>
      <div role="status">
        <h1>
          <Icon aria-hidden />{" "}
          {(ending === "allowed" && ALLOWED_TITLES[request.kind]) || ENDING_LABELS[ending]}
        </h1>
        <code>
          <PlainText text={request.headline} />
        </code>
      </div>
      <p>
        The keyboard stays here for a few seconds, in case another request follows. Press <kbd>Esc</kbd> to go
        back now.
      </p>
    </div>
  );
}

function useHideTimeout(): void {
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const restartTimer = (): void => {
      clearTimeout(timer);
      timer = setTimeout(() => (isDialogOpen() ? restartTimer() : hideIfEmpty()), HIDE_TIMEOUT_MS);
    };
    const handleKeyDown = (event: KeyboardEvent): void => {
      restartTimer();
      if (IGNORED_KEYS.has(event.key) && !isDialogOpen() && !isReasonInput(event.target))
        event.preventDefault();
    };
    const listeners = new AbortController();
    const options = { capture: true, signal: listeners.signal };
    window.addEventListener("keydown", handleKeyDown, options);
    window.addEventListener("pointerdown", restartTimer, options);
    restartTimer();
    return () => {
      clearTimeout(timer);
      listeners.abort();
    };
  }, []);
}
