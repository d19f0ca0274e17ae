import { type ReactNode, useState } from "react";
import type { Settings } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
import { Dialog } from "../components/Dialog.tsx";
import { useAppStore } from "../state.ts";

export function changeSettings(settings: Partial<Settings>): void {
  // Optimistic update: the main process then sends the authoritative status.
  useAppStore.setState(({ status }) => ({
    status: { ...status, settings: { ...status.settings, ...settings } },
  }));
  void bridge.changeSettings(settings);
}

export function getControlProps(name: keyof Settings): { id: string; "aria-describedby": string } {
  return { id: name, "aria-describedby": `${name}-description` };
}

interface SettingProps {
  name: keyof Settings;
  label: string;
  description: string;
}

export function Setting({
  name,
  label,
  description,
  children,
}: SettingProps & { children: ReactNode }): ReactNode {
  return (
    <li className="setting">
      <div>
        <label htmlFor={name}>{label}</label>
        <p id={`${name}-description`} className="aside">
          {description}
        </p>
      </div>
      {children}
    </li>
  );
}

type SwitchName = { [Name in keyof Settings]: Settings[Name] extends boolean ? Name : never }[keyof Settings];

export function SwitchSetting(setting: SettingProps & { name: SwitchName }): ReactNode {
  const { name } = setting;
  const isChecked = useAppStore((state) => state.status.settings[name]);
  return (
    <Setting {...setting}>
      <input
        {...getControlProps(name)}
        type="checkbox"
        checked={isChecked}
        onChange={({ target }) => changeSettings({ [name]: target.checked })}
      />
    </Setting>
  );
}

interface LimitSettingProps extends SettingProps {
  name: "retentionDays" | "snapshotRetentionDays" | "snapshotMaxMegabytes";
  /** 0 stands for no limit. */
  options: number[];
  formatOption: (value: number) => string;
  confirmLabel: string;
  warning: string;
}

/** Confirms a lower limit, because that deletes data immediately and one arrow key can select it. */
export function LimitSetting({
  options,
  formatOption,
  confirmLabel,
  warning,
  ...setting
}: LimitSettingProps): ReactNode {
  const { name, label } = setting;
  const value = useAppStore((state) => state.status.settings[name]);
  const [pendingValue, setPendingValue] = useState<number>();
  const selectValue = (selected: number): void =>
    (selected || Infinity) < (value || Infinity)
      ? setPendingValue(selected)
      : changeSettings({ [name]: selected });
  const confirmValue = (): void => {
    changeSettings({ [name]: pendingValue });
    setPendingValue(undefined);
  };
  return (
    <Setting {...setting}>
      <select
        {...getControlProps(name)}
        value={value}
        onChange={({ target }) => selectValue(Number(target.value))}
      >
        {[...new Set([...options, value])].map((option) => (
          <option key={option} value={option}>
            {formatOption(option)}
          </option>
        ))}
      </select>
      {pendingValue !== undefined && (
        <Dialog
          title={`${label} ${formatOption(pendingValue)}?`}
          onClose={() => setPendingValue(undefined)}
          buttons={
            <button className="destructive" onClick={confirmValue}>
              {confirmLabel}
            </button>
          }
        >
          <p>{warning}</p>
        </Dialog>
      )}
    </Setting>
  );
}
