import type { KeyboardEvent, ReactNode } from "react";
import type { Settings } from "../../app/protocol/bridge.ts";
import { getKeyChord, formatKeyLabel } from "../keys.ts";
import { formatCount } from "../format-count.ts";
import { useAppStore } from "../state.ts";
import { ChatSettings } from "./chat/ChatSettings.tsx";
import { PageFrame } from "./PageFrame.tsx";
import { changeSettings, getControlProps, LimitSetting, Setting, SwitchSetting } from "./Setting.tsx";
import { SnapshotSettings } from "./SnapshotSettings.tsx";

const SWITCHES = [
  [
    "smartMode",
    "Smart mode",
    "Allow, without asking, commands that can only read inside the project’s folder. It is decided on this computer, from a fixed list of programs and flags.",
  ],
  [
    "notificationOnly",
    "Notification only",
    "A new request raises a notification, and the window stays closed.",
  ],
  [
    "notifyWhenFinished",
    "Notify when a session finishes",
    "After a turn of 30 seconds or more, unless its terminal is in front. A turn in which a copy replaced a card always notifies you.",
  ],
  ["sound", "Sound", "Play a sound when a session needs you or finishes, unless its terminal is in front."],
  [
    "paused",
    "Pause",
    "Hand every request back. Agents then ask in their own terminals, and scripts are refused.",
  ],
  ["startAtLogin", "Start at login", "Start in the tray when you log in."],
] as const;
const RETENTION_DAY_OPTIONS = [1, 7, 30, 90, 365, 0];

export function SettingsPage(): ReactNode {
  const settings = useAppStore((state) => state.status.settings);
  return (
    <PageFrame
      title="Settings"
      description="Hidden characters are always shown and secrets always masked. That has no setting."
    >
      <ul className="items">
        {SWITCHES.map(([name, label, description]) => (
          <SwitchSetting key={name} {...{ name, label, description }} />
        ))}
        <Setting
          name="shortcut"
          label="Global shortcut"
          description="Brings up the oldest request from any app. Press the keys that you want, or Backspace for none."
        >
          <input
            {...getControlProps("shortcut")}
            type="text"
            readOnly
            value={formatKeyLabel(settings.shortcut) || "None"}
            onKeyDown={recordShortcut}
          />
        </Setting>
        <LimitSetting
          name="retentionDays"
          label="Keep history for"
          description="Older entries are erased. Rules are kept."
          options={RETENTION_DAY_OPTIONS}
          formatOption={(days) => (days === 0 ? "Ever" : formatCount(days, "day"))}
          confirmLabel="Erase older entries"
          warning="Anything older is erased now, and cannot be brought back."
        />
        <SwitchSetting
          name="recordUnaskedCalls"
          label="Record calls that were not asked"
          description="List every call of a watched agent in History and in reviews. When off, only those with saved files are listed, so that they can be restored."
        />
        <Setting name="theme" label="Theme" description="Light, dark, or as the system is.">
          <select
            {...getControlProps("theme")}
            value={settings.theme}
            onChange={({ target }) => changeSettings({ theme: target.value as Settings["theme"] })}
          >
            <option value="system">System</option>
            <option value="light">Light</option>
            <option value="dark">Dark</option>
          </select>
        </Setting>
      </ul>
      <SnapshotSettings />
      <ChatSettings />
    </PageFrame>
  );
}

function recordShortcut(event: KeyboardEvent): void {
  const chord = getKeyChord(event).replace("Meta", "Super");
  // A chord with fewer modifiers would override the shortcuts of other apps and of this window.
  const isUsable = /^(?:\w+\+){2,}(?:\w|F\d+|Space|Enter)$|^(?:Alt|Super)\+(?:\w|Space)$/.test(chord);
  if (!isUsable && chord !== "Backspace" && chord !== "Delete") return;
  event.preventDefault();
  changeSettings({ shortcut: isUsable ? chord : "" });
}
