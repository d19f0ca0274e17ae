/** A tmux client runs commands and writes files when its server tells it to, so the server is verified first. */
import { open, readlink } from "node:fs/promises";
import { basename } from "node:path";
import type { TmuxPaneAddress } from "../../app/protocol/process-origin.ts";
import { isOwnedByUser, listOpenFiles, readProcessFile, readProcessLink } from "./process-table.ts";
import { runProgram } from "./run-program.ts";

/** Linux's flag for a descriptor that only refers to a file. A socket file cannot be opened without it. */
const O_PATH = 0o10000000;
const NAMESPACES = ["mnt", "net", "pid", "user"];
/** The end of a line of `ss`: the socket's inode, the peer, and the inode of the file to which it is bound. */
const LISTENER_PATTERN = /^ +(\d+) +\* +0 .*\bino:(\d+) /;

/** An unprivileged process must set this flag in order to enter a seccomp or Landlock sandbox. */
function hasNoNewPrivileges(pid: number): boolean {
  return !/^NoNewPrivs:\s+0$/m.test(readProcessFile(pid, "status") ?? "");
}

/** Whether `pid` is the user's tmux, outside any sandbox from which the app's client would let it escape. */
function isTrustedServer(pid: number): boolean {
  return (
    isOwnedByUser(pid) &&
    /^tmux(?: \(deleted\))?$/.test(basename(readProcessLink(pid, "exe") ?? "")) &&
    NAMESPACES.every(
      (name) => readProcessLink(pid, `ns/${name}`) === readProcessLink(process.pid, `ns/${name}`),
    ) &&
    (!hasNoNewPrivileges(pid) || hasNoNewPrivileges(process.pid))
  );
}

/** Whether the server listens on the file with `fileInode`. The path alone may since have been given to another file. */
async function isServerListening(
  { socketPath, serverPid }: TmuxPaneAddress,
  fileInode: bigint,
): Promise<boolean> {
  const listeners = (await runProgram("ss", ["--unix", "--listening", "--extended", "--no-header"])) ?? [];
  const openFiles = new Set(listOpenFiles(serverPid));
  return listeners.some((line) => {
    const [, socketInode, boundInode] = LISTENER_PATTERN.exec(line.split(` ${socketPath}`)[1] ?? "") ?? [];
    // The kernel reports the low 32 bits of the file's inode.
    return openFiles.has(`socket:[${socketInode}]`) && boundInode === String(BigInt.asUintN(32, fileInode));
  });
}

/**
 * Runs a tmux command on the server at `address`. Returns its output lines, or undefined if the command or the
 * verification fails. `args` must not name a command that starts a server, such as `new-session` or `attach-session`.
 */
export async function runTmuxCommand(
  address: TmuxPaneAddress,
  args: string[],
): Promise<string[] | undefined> {
  if (!isTrustedServer(address.serverPid)) return undefined;
  const socketFile = await open(address.socketPath, O_PATH).catch(() => undefined);
  if (!socketFile) return undefined;
  try {
    // The client connects through the descriptor, so the file cannot be replaced after its verification.
    const descriptorPath = `/proc/${process.pid}/fd/${socketFile.fd}`;
    const stats = await socketFile.stat({ bigint: true });
    const isVerified =
      stats.isSocket() &&
      Number(stats.uid) === process.getuid?.() &&
      (await readlink(descriptorPath)) === address.socketPath &&
      (await isServerListening(address, stats.ino));
    return isVerified ? await runProgram("tmux", ["-S", descriptorPath, ...args]) : undefined;
  } finally {
    await socketFile.close();
  }
}
