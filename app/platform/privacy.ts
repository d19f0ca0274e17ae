import { chmodSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";

/** A socket path that is too long, or not the user's own. */
export class SocketPathError extends Error {}

/** The kernel's `sun_path`, without its terminating NUL. A longer path would be silently truncated. */
const MAX_SOCKET_PATH_BYTES = process.platform === "linux" ? 107 : 103;

/** Creates `directory` if it is missing, and restricts it to the current user. */
export function ensurePrivateDirectory(directory: string): void {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  assertOwnedByUser(directory);
  chmodSync(directory, 0o700);
}

/** Throws if `socket` is too long, or if another user, who could then answer requests, owns it or its directory. */
export function checkSocketPath(socket: string): void {
  if (process.platform === "win32") return;
  const length = Buffer.byteLength(socket);
  if (length > MAX_SOCKET_PATH_BYTES) {
    throw new SocketPathError(
      `The socket path is too long (${length} bytes; the system allows ${MAX_SOCKET_PATH_BYTES}): ${socket}. ` +
        "Set PLAINSIGHT_HOME to a shorter path.",
    );
  }
  assertOwnedByUser(dirname(socket));
  assertOwnedByUser(socket);
}

function assertOwnedByUser(path: string): void {
  const owner = statSync(path, { throwIfNoEntry: false })?.uid;
  const user = process.getuid?.();
  if (owner !== undefined && user !== undefined && owner !== user) {
    throw new SocketPathError(
      `${path} is owned by another user (uid ${owner}). Plainsight uses only a directory that you own.`,
    );
  }
}
