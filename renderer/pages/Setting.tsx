import type { ReactNode } from "react";
import type { Settings } from "../../app/protocol/bridge.ts";
import { bridge } from "../bridge.ts";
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

export function Setting({
  name,
  label,
  description,
  children,
}: {
  name: keyof Settings;
  label: string;
  description: string;
  children: ReactNode;
}): ReactNode {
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
