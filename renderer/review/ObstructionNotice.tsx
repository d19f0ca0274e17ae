import { EyeOff } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { Obstruction } from "../../app/protocol/bridge.ts";

const MESSAGES: Record<Obstruction["cause"], string> = {
  "off-screen": "Partly off the screen. Move the window to allow.",
  "too-large": "Larger than the screen. Shrink the window to allow.",
  "too-small": "Too small to read. Enlarge the window or zoom out to allow.",
  magnified: "Partly out of view. Zoom out to allow.",
};

/** Says why Allow is unavailable. It floats in `visibleArea`, because the footer may be off the screen. */
export function ObstructionNotice({ cause, visibleArea }: Obstruction): ReactNode {
  const ref = useRef<HTMLDivElement>(null);
  const { left, top, right, bottom } = visibleArea;
  // A popover is drawn above an open dialog.
  useEffect(() => ref.current!.showPopover(), []);
  const inset = [top, 1 - right, 1 - bottom, left].map((fraction) => `${100 * fraction}%`).join(" ");
  return (
    <div ref={ref} className="obstruction" popover="manual" style={{ inset }}>
      <p role="alert">
        <EyeOff aria-hidden /> {MESSAGES[cause]}
      </p>
    </div>
  );
}
