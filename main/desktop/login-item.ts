import { mkdirSync, rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { app } from "electron";
import writeFileAtomic from "write-file-atomic";
import { getAppArguments, getAppProgram, isPackaged } from "../../app/platform/installation.ts";

export const HIDDEN_FLAG = "--hidden";

export function setStartAtLogin(openAtLogin: boolean): void {
  const args = [...getAppArguments(), HIDDEN_FLAG];
  if (process.platform === "linux") return setAutostart(openAtLogin, [getAppProgram(), ...args]);
  if (process.platform === "darwin") return setMacLoginItem(openAtLogin);
  // Written again at each start, an item would otherwise undo being switched off in Task Manager.
  const enabled = app
    .getLoginItemSettings({ path: `"${getAppProgram()}"` })
    .launchItems.every((item) => item.enabled);
  // Electron quotes each argument itself (AddQuoteForArg), though its documentation asks the caller to.
  app.setLoginItemSettings({ openAtLogin, args, enabled });
}

export function shouldStartHidden(): boolean {
  return (
    process.argv.includes(HIDDEN_FLAG) ||
    (process.platform === "darwin" && app.getLoginItemSettings().wasOpenedAtLogin)
  );
}

/** A macOS login item takes no arguments, and a refusal shows only in its status. */
function setMacLoginItem(openAtLogin: boolean): void {
  if (openAtLogin && !isPackaged()) throw new Error("On macOS it needs the app from the dmg.");
  app.setLoginItemSettings({ openAtLogin });
  if (openAtLogin && app.getLoginItemSettings().status !== "enabled") {
    throw new Error("Allow Plainsight in System Settings, under General, Login Items.");
  }
}

/** Electron has no login items on Linux, where desktops follow the XDG autostart specification. */
function setAutostart(enabled: boolean, command: string[]): void {
  const { XDG_CONFIG_HOME, PLAINSIGHT_HOME } = process.env;
  const autostartDirectory = join(XDG_CONFIG_HOME || join(homedir(), ".config"), "autostart");
  const file = join(autostartDirectory, "plainsight.desktop");
  if (!enabled) return rmSync(file, { force: true });
  const words = [...(PLAINSIGHT_HOME ? ["env", `PLAINSIGHT_HOME=${PLAINSIGHT_HOME}`] : []), ...command];
  mkdirSync(autostartDirectory, { recursive: true });
  writeFileAtomic.sync(
    file,
    `[Desktop Entry]\nType=Application\nName=Plainsight\nExec=${words.map(quoteExecArgument).join(" ")}\n`,
  );
}

/** An Exec line is unescaped twice: as a string value, then as a quoted word. */
function quoteExecArgument(word: string): string {
  const quoted = `"${word.replace(/["`$\\]/g, "\\$&")}"`;
  return quoted.replaceAll("\\", "\\\\").replaceAll("\n", "\\n").replaceAll("%", "%%");
}
