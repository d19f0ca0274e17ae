import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";

/** Returns the private directory for the sockets, the store and Electron's profile. */
export function getDataDirectory(): string {
  const { PLAINSIGHT_HOME, XDG_DATA_HOME, LOCALAPPDATA } = process.env;
  if (PLAINSIGHT_HOME) return resolve(PLAINSIGHT_HOME);
  if (process.platform === "darwin") return join(homedir(), "Library", "Application Support", "Plainsight");
  if (process.platform === "win32")
    return join(LOCALAPPDATA || join(homedir(), "AppData", "Local"), "Plainsight");
  return join(XDG_DATA_HOME || join(homedir(), ".local", "share"), "plainsight");
}

export function getChatRecordPath(platform: string): string {
  return join(getDataDirectory(), `chat-${platform}.json`);
}

export function getLogPath(): string {
  return join(getDataDirectory(), "plainsight.log");
}

/** Returns the path on which the app listens. */
export function getSocketPath(name: "plainsight" | "remote"): string {
  return process.platform === "win32"
    ? `\\\\.\\pipe\\${name}-${getPipeSuffix()}`
    : join(getDataDirectory(), `${name}.sock`);
}

/** Returns the path to which a client connects. */
export function getClientSocketPath(): string {
  return process.env.PLAINSIGHT_SOCKET || getSocketPath("plainsight");
}

/** Pipe names are shared by all users, so the suffix is random, and stored in this user's profile. */
function getPipeSuffix(): string {
  const file = join(getDataDirectory(), "pipe-name");
  if (!existsSync(file)) {
    const suffix = crypto.randomUUID();
    const tempFile = `${file}-${suffix}`;
    mkdirSync(getDataDirectory(), { recursive: true });
    writeFileSync(tempFile, suffix);
    try {
      // Linking is atomic, so a concurrently starting process never reads an empty suffix.
      linkSync(tempFile, file);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    } finally {
      rmSync(tempFile);
    }
  }
  return readFileSync(file, "utf8");
}
