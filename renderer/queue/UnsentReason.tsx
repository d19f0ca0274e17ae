import { type ReactNode, useLayoutEffect, useRef } from "react";
import { ReasonInput } from "../review/ReasonInput.tsx";
import { restartAllowDelay, useAppStore } from "../state.ts";

/** Takes focus when a request ends while its reason is being typed, so the remaining keys cannot answer the next one. */
export function UnsentReason({ requestId, text }: { requestId: string; text: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const isFocused = useAppStore((state) => state.isFocused);
  useLayoutEffect(() => input.current!.focus(), []);
  return (
    <div className="banner caution unsent-reason">
      <p role="alert">That request ended while you were writing. Your text was not sent.</p>
      <ReasonInput
        ref={input}
        aria-label="Unsent reason"
        value={text}
        onChange={({ target }) => useAppStore.setState({ unsentReason: { requestId, text: target.value } })}
        onDiscard={dismissUnsentReason}
      />
      <button onClick={dismissUnsentReason}>Dismiss {isFocused && <kbd aria-hidden>Esc</kbd>}</button>
    </div>
  );
}

function dismissUnsentReason(): void {
  useAppStore.setState({ unsentReason: undefined });
  restartAllowDelay();
}
