import { app } from "electron";

/** Wayland lets no window appear without taking focus. */
export function isWayland(): boolean {
  const platform = app.commandLine.getSwitchValue("ozone-platform");
  return (
    process.platform === "linux" &&
    (platform ? platform === "wayland" : process.env.XDG_SESSION_TYPE === "wayland")
  );
}
