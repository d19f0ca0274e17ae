/** Builds packages for this system into release/. Takes Electron's directory, then any electron-builder targets. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, Platform } from "electron-builder";
import manifest from "../package.json" with { type: "json" };
import { ROOT } from "./run.mjs";

const SYSTEM_7ZIP = "/usr/bin/7za";
const [electronDist = "", ...requestedTargets] = process.argv.slice(2);

/** @returns {import("electron-builder").Configuration} */
function getElectronConfig() {
  const electronVersion = readFileSync(join(electronDist, "version"), "utf8").trim().replace(/^v/, "");
  const pinned = manifest.devDependencies.electron;
  // electron-builder unpacks the official download itself, with the licenses next to a macOS bundle.
  if (electronVersion === pinned && !process.env.ELECTRON_OVERRIDE_DIST_PATH) return {};
  console.error(
    `Packaging Electron ${electronVersion} from a directory. A release needs the official ${pinned}.`,
  );
  return { electronDist, electronVersion };
}

/**
 * Changing a fuse breaks Electron's signature, and Apple silicon runs nothing unsigned.
 * @returns {import("electron-builder").Configuration}
 */
function getSigningConfig() {
  return process.env.CSC_LINK || process.env.CSC_NAME ? {} : { mac: { identity: "-" } };
}

// With the system's 7-Zip a tar.gz needs no download, unlike every other package.
if (existsSync(SYSTEM_7ZIP)) process.env.ELECTRON_BUILDER_7ZIP_PATH ??= SYSTEM_7ZIP;
// Level 9, the default, is slow.
process.env.ELECTRON_BUILDER_COMPRESSION_LEVEL ??= "3";

const targets = requestedTargets.length === 0 && process.platform === "linux" ? ["tar.gz"] : requestedTargets;
try {
  await build({
    projectDir: ROOT,
    targets: Platform.current().createTarget(targets),
    config: { ...getElectronConfig(), ...getSigningConfig() },
    publish: "never",
  });
} catch (error) {
  console.error(`Packaging failed: ${/** @type {Error} */ (error).message}`);
  process.exit(1);
}
