import { type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { restartAllowDelay } from "../state.ts";

interface Props {
  title: string;
  onClose: () => void;
  /** Rendered after the close button, outside the scrolling content. */
  buttons?: ReactNode;
  closeLabel?: string;
  wide?: boolean;
  children: ReactNode;
}

export function Dialog({ title, onClose, buttons, closeLabel = "Cancel", wide, children }: Props): ReactNode {
  const ref = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => {
    const dialog = ref.current!;
    dialog.showModal();
    dialog.querySelector<HTMLElement>("input[type=radio]:checked, [data-initial-focus]")?.focus();
    return () => {
      dialog.close();
      // The second click of a double click would hit the control beneath the dialog.
      restartAllowDelay();
    };
  }, []);
  const closeOnEnter = (event: KeyboardEvent): void => {
    if (buttons || event.key !== "Enter" || event.repeat || event.target !== event.currentTarget) return;
    // Otherwise the key would activate the control that regains the focus.
    event.preventDefault();
    onClose();
  };
  return (
    <dialog ref={ref} className={wide ? "wide" : undefined} aria-labelledby={titleId} onClose={onClose}>
      <h2 id={titleId}>{title}</h2>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- It has the focus, so that it scrolls. */}
      <section className="dialog-body" aria-labelledby={titleId} tabIndex={0} onKeyDown={closeOnEnter}>
        {children}
      </section>
      <div className="buttons">
        <button onClick={onClose}>{closeLabel}</button>
        {buttons}
      </div>
    </dialog>
  );
}
