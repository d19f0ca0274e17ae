import { globalShortcut, nativeTheme } from "electron";
import { type DisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { redactLine } from "../../app/display/redact.ts";
import type { Settings } from "../../app/protocol/bridge.ts";
import { setStartAtLogin } from "./login-item.ts";

/** Applies settings to the desktop, and records those that fail. */
export class Preferences {
  readonly #problems = new Map<keyof Settings, DisplayText>();
  readonly #onShortcut: () => void;
  #activeShortcut: string | undefined;

  constructor(onShortcut: () => void) {
    this.#onShortcut = onShortcut;
  }

  get problems(): DisplayText[] {
    return [...this.#problems.values()];
  }

  /** The accelerator that is registered, if any. */
  get activeShortcut(): string | undefined {
    return this.#activeShortcut;
  }

  applySettings({ theme, shortcut, startAtLogin }: Partial<Settings>): void {
    if (theme !== undefined) nativeTheme.themeSource = theme;
    if (shortcut !== undefined) this.#applySetting("shortcut", () => this.#registerShortcut(shortcut));
    if (startAtLogin !== undefined) this.#applySetting("startAtLogin", () => setStartAtLogin(startAtLogin));
  }

  #registerShortcut(shortcut: string): void {
    globalShortcut.unregisterAll();
    this.#activeShortcut = undefined;
    if (shortcut && !globalShortcut.register(shortcut, this.#onShortcut)) {
      throw new Error(`${shortcut} is taken by another program, or this desktop allows no global shortcuts.`);
    }
    this.#activeShortcut = shortcut || undefined;
  }

  #applySetting(setting: "shortcut" | "startAtLogin", operation: () => void): void {
    this.#problems.delete(setting);
    try {
      operation();
    } catch (error) {
      const name =
        setting === "shortcut" ? formatDisplayText`The global shortcut` : formatDisplayText`Start at login`;
      this.#problems.set(
        setting,
        formatDisplayText`${name} could not be set: ${redactLine((error as Error).message)}`,
      );
    }
  }
}
