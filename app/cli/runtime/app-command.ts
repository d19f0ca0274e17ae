import { getAppArguments, getAppProgram, isPackaged } from "../../platform/installation.ts";
import { obtainElectron } from "./electron.ts";

export { obtainElectron };

const NO_DISPLAY_MESSAGE =
  "There is no display to show a window on. Run this in a desktop session, or set DISPLAY or WAYLAND_DISPLAY.\n" +
  "Without a desktop, `plainsight ask --tty` prompts in the terminal, and `plainsight show` and `scan` need no app.";

/** Returns the argv that starts the app. */
export function getAppCommand(): [string, ...string[]] {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (process.platform === "linux" && !DISPLAY && !WAYLAND_DISPLAY) throw new Error(NO_DISPLAY_MESSAGE);
  // Electron checks XDG_SESSION_TYPE alone, and without it looks for an X server.
  const wayland = process.platform === "linux" && !DISPLAY ? ["--ozone-platform=wayland"] : [];
  return [isPackaged() ? getAppProgram() : obtainElectron(), ...getAppArguments(), ...wayland];
}
