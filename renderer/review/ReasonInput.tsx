import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { focusRequestText } from "../editing.ts";
import { getKeyChord } from "../keys.ts";

interface Props extends ComponentProps<"input"> {
  onEnter?: () => void;
  onDiscard: () => void;
}

/** A text input in which no shortcut answers a request: see `REASON_INPUT_SHORTCUTS` in `keys.ts`. */
export function ReasonInput({ onEnter, onDiscard, ...inputProps }: Props): ReactNode {
  const handleKeyDown = (event: KeyboardEvent): void => {
    if (event.nativeEvent.isComposing) return;
    const chord = getKeyChord(event);
    if (chord === "Enter" && !event.repeat) onEnter?.();
    // Shells bind Ctrl+W to delete a word. Here it would close the window and send the remaining keys to the terminal.
    if (chord === "Control+W") event.preventDefault();
    if (chord !== "Escape") return;
    event.preventDefault();
    focusRequestText();
    onDiscard();
  };
  return <input {...inputProps} className="reason" type="text" maxLength={2000} onKeyDown={handleKeyDown} />;
}
