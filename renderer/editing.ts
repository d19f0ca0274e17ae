const TEXT_FIELD_SELECTOR = "input:is([type=text], [type=search]):not([readonly])";

export function isDialogOpen(): boolean {
  return document.querySelector("dialog[open]") !== null;
}

/** Whether `target` is a `ReasonInput`: the card's, a typed answer, or the one that holds an unsent reason. */
export function isReasonInput(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches("input.reason");
}

/** Whether `target` holds the typed answer to a question. */
export function isAnswerInput(target: EventTarget | null): boolean {
  return target instanceof Element && target.matches("input[data-answer]");
}

/** Whether unmounting the current page would close a dialog, or discard or interrupt text input. */
export function hasEditInProgress(): boolean {
  const fields = Array.from(document.querySelectorAll<HTMLInputElement>(TEXT_FIELD_SELECTOR));
  return isDialogOpen() || fields.some((field) => field.value !== "" || field === document.activeElement);
}

/** Moves focus to the request text, or to the body if no request is open. */
export function focusRequestText(): void {
  (document.activeElement as HTMLElement | null)?.blur();
  document.querySelector<HTMLElement>(".review-body")?.focus({ preventScroll: true });
}
