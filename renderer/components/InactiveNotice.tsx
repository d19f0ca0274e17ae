import type { ReactNode } from "react";
import { formatKeyLabel } from "../keys.ts";
import { useAppStore } from "../state.ts";

/** Rendered inside the header, so that a focusing click does not move any control under the pointer. */
export function InactiveNotice(): ReactNode {
  const shortcut = useAppStore((state) => state.status.activeShortcut);
  return (
    <p className="inactive-notice" role="status">
      <b className="detail">Your keys go to another window.</b>{" "}
      <span>
        {shortcut ? `Press ${formatKeyLabel(shortcut)}` : "Click here"}
        <span className="detail">{shortcut ? " or click here." : " to use the keyboard."}</span>
      </span>
    </p>
  );
}
