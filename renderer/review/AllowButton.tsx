import { type KeyboardEvent, type ReactNode, useRef } from "react";
import { getAriaKeyShortcuts, getKeyChord, useShortcut, useShortcutHint } from "../keys.ts";

interface Props {
  /** From `useAllowDelay`. Without it the button is disabled. */
  allowToken: object | undefined;
  onAllow: () => void;
  inDialog?: boolean;
  /** Hides the key hint while the shortcut is suppressed. */
  isKeySuppressed?: boolean;
  children: ReactNode;
}

/** Calls `onAllow` only on its shortcut, or on a single click that starts and ends under the same `allowToken`. */
export function AllowButton({ allowToken, onAllow, inDialog, isKeySuppressed, children }: Props): ReactNode {
  const tokenAtPointerDown = useRef<object>(undefined);
  const keyHint = useShortcutHint("allow");
  useShortcut("allow", () => allowToken && onAllow(), { inDialog });
  return (
    <button
      className="primary allow"
      disabled={!allowToken}
      aria-keyshortcuts={getAriaKeyShortcuts("allow")}
      onPointerDown={() => {
        tokenAtPointerDown.current = allowToken;
      }}
      onKeyDown={ignorePlainKeys}
      onKeyUp={ignorePlainKeys}
      // Enter and Space are ignored, so a click with `detail === 0` comes from a screen reader.
      onClick={({ detail }) =>
        (detail === 0 || (detail === 1 && tokenAtPointerDown.current === allowToken)) && onAllow()
      }
    >
      <span>{children}</span>
      {keyHint && !isKeySuppressed && <kbd aria-hidden>{keyHint}</kbd>}
    </button>
  );
}

function ignorePlainKeys(event: KeyboardEvent): void {
  const isShortcut = event.key === "Enter" && getKeyChord(event) === getAriaKeyShortcuts("allow");
  if (!isShortcut && (event.key === "Enter" || event.key === " ")) event.preventDefault();
}
