import type { ReactNode } from "react";
import { formatKeyLabel, SHORTCUTS } from "../keys.ts";
import { useAppStore } from "../state.ts";
import { Dialog } from "./Dialog.tsx";

export function ShortcutsDialog({ onClose }: { onClose: () => void }): ReactNode {
  const shortcut = useAppStore((state) => state.status.settings.shortcut);
  const globalShortcuts = shortcut
    ? [{ keys: shortcut, description: "From any app: the oldest request" }]
    : [];
  return (
    <Dialog title="Keyboard shortcuts" closeLabel="Close" onClose={onClose} wide>
      <dl className="shortcuts">
        {[...globalShortcuts, ...Object.values(SHORTCUTS)].map(({ keys, description }) => (
          <div key={description}>
            <dt>{description}</dt>
            <dd>
              <kbd>{formatKeyLabel(keys)}</kbd>
            </dd>
          </div>
        ))}
      </dl>
    </Dialog>
  );
}
