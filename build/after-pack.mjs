/** electron-builder calls this with the unpacked app, before it makes a package of it. */
import { copyFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";

/** @param {import("electron-builder").AfterPackContext} context */
export function afterPack({ appOutDir, electronPlatformName, packager, targets }) {
  // It is left in when Electron comes from a directory.
  rmSync(join(packager.getResourcesDir(appOutDir), "default_app.asar"), { force: true });
  if (electronPlatformName !== "linux") return;
  symlinkSync("resources/bin/plainsight", join(appOutDir, "plainsight"));
  if (targets.some(({ name }) => name === "appImage")) {
    copyFileSync(join(import.meta.dirname, "launchers", "appimage.sh"), join(appOutDir, "AppRun"));
  }
}
