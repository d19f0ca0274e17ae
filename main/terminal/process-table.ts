/** Reads Linux's `/proc`. A process that has exited or cannot be read yields an empty result, never an error. */
import { readdirSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { parseId, parseTerminalHints, type TerminalHints } from "../../app/protocol/process-origin.ts";
import { tryRead } from "../../app/text/errors.ts";
import { waitForDelay } from "../support/delay.ts";

export interface ProcessStatus {
  pid: number;
  name: string;
  parentPid: number;
  /** The pid of the session leader: the process that the terminal started. */
  sessionId: number;
  /** The device number of the controlling terminal, or 0 if there is none. */
  ttyNumber: number;
  /** In clock ticks since boot. It distinguishes processes that had the same pid. */
  startTime: number;
}

/** The number of processes that `listProcesses` reads before it yields to the event loop. */
const SCAN_BATCH_SIZE = 64;

export function readProcessFile(pid: number, name: string): string | undefined {
  return tryRead(() => readFileSync(`/proc/${pid}/${name}`, "utf8"));
}

export function readProcessLink(pid: number, name: string): string | undefined {
  return tryRead(() => readlinkSync(`/proc/${pid}/${name}`));
}

/** Returns undefined for a zombie too. */
export function readProcessStatus(pid: number): ProcessStatus | undefined {
  // The name may contain parentheses and spaces, so the match is greedy.
  const [, name, fields] = /^\d+ \((.*)\) (.*)$/s.exec(readProcessFile(pid, "stat") ?? "") ?? [];
  if (name === undefined || fields === undefined || /^[ZX]/.test(fields)) return undefined;
  const values = fields.split(" ").map(Number);
  const [, parentPid = 0, , sessionId = 0, ttyNumber = 0] = values;
  return { pid, name, parentPid, sessionId, ttyNumber, startTime: values[19] ?? 0 };
}

/** Returns the current status of the process with this `pid` and `startTime`, unless it has exited. */
export function refreshProcessStatus(expected: {
  pid: number;
  startTime?: number;
}): ProcessStatus | undefined {
  const status = readProcessStatus(expected.pid);
  return status?.startTime === expected.startTime ? status : undefined;
}

export function isOwnedByUser(pid: number): boolean {
  return tryRead(() => statSync(`/proc/${pid}`).uid === process.getuid?.()) ?? false;
}

export function readArguments(pid: number): string[] {
  return readProcessFile(pid, "cmdline")?.split("\0") ?? [];
}

export function readTerminalHints(pid: number): TerminalHints {
  const entries = readProcessFile(pid, "environ")?.split("\0") ?? [];
  return parseTerminalHints((name) =>
    entries.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1),
  );
}

/** Returns the link target of each file descriptor, such as `socket:[1234]`. */
export function listOpenFiles(pid: number): string[] {
  const descriptors = tryRead(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.flatMap((descriptor) => readProcessLink(pid, `fd/${descriptor}`) ?? []);
}

export async function listProcesses(): Promise<ProcessStatus[]> {
  const pids = (tryRead(() => readdirSync("/proc")) ?? []).flatMap((name) => parseId(name) ?? []);
  const processes: ProcessStatus[] = [];
  for (const [index, pid] of pids.entries()) {
    if (index % SCAN_BATCH_SIZE === SCAN_BATCH_SIZE - 1) await waitForDelay();
    const status = readProcessStatus(pid);
    if (status) processes.push(status);
  }
  return processes;
}
