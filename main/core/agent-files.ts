import type { Stats } from "node:fs";
import { lstat, readdir } from "node:fs/promises";
import { getCreationKey, type SessionFile } from "../../app/assessment/request-workspace.ts";
import type { ApprovalRequest } from "../../app/protocol/request.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { ignoreReadError } from "../../app/text/errors.ts";
import { isWithin, toRelativePath } from "../../app/text/paths.ts";
import { AgentFileRecords } from "../store/agent-file-records.ts";
import type { Store } from "../store/store.ts";
import { raceTimeout, waitForDelay } from "../support/delay.ts";
import type { CallEffects } from "./call-effects.ts";
import { getSessionKey } from "./call-log.ts";

interface AgentFile {
  statusKey: string;
  /** The session whose call was predicted to create it. */
  sessionKey?: string;
}

/** A released call, and the state of the disk at its start. */
export interface ObservedCall extends CallEffects {
  sessionKey: string | undefined;
  /** It did not start before this time. */
  startedAt: number;
  /** Set only if it started at once, so that what changed from then until its reported end changed during it. */
  startState?: Promise<{ statuses: Map<string, Stats>; listings: Map<string, Set<string>> }>;
}

/** The files that the checkpoints during a call found to be new. */
export interface AppearedPaths {
  /** A checkpoint from the start of the call lacks them. */
  provedPaths: string[];
  /** Only an older checkpoint lacks them, so they may have been made between calls. */
  otherPaths: string[];
  /** They count only if they are agents' files under new names. */
  movedPaths: string[];
}

/** File times come from a clock that lags `Date.now()` by up to one scheduler tick. */
export const FILE_CLOCK_LAG_MS = 16;
const MAX_RECENT_FILES = 2000;
/** How many of the newest files are examined before and after a call that may change any file. */
const MAX_FOLLOWED_FILES = 100;
const MAX_UNFINISHED_CALLS = 50;
/** Without a reported end, a file counts only if it was created this soon after the release. */
const UNREPORTED_TIMEOUT_MS = 5000;
/** A file whose last change is this close to its creation has been written only by its creator. */
const MAX_CREATION_MS = 50;
const STATUS_TIMEOUT_MS = 100;
const CHECKPOINT_TIMEOUT_MS = 1000;

/**
 * The files that agents' calls created, each with the status in which the last such call left it. Any other change
 * gives a file another status, after which no call updates its record.
 */
export class AgentFiles {
  readonly #records: AgentFileRecords;
  readonly #logFailure: (error: unknown) => undefined;
  readonly #recentFiles = new BoundedMap<string, AgentFile>(MAX_RECENT_FILES);
  /** The predicted paths that are not yet seen, of the calls that have not reported their end. */
  readonly #unseenPaths = new BoundedMap<ObservedCall, readonly string[]>(MAX_UNFINISHED_CALLS);
  readonly #statusUpdates = new Set<Promise<void>>();
  readonly #checkpointUpdates = new Set<Promise<void>>();

  constructor(store: Store, logFailure: (error: unknown) => undefined) {
    this.#records = new AgentFileRecords(store);
    this.#logFailure = logFailure;
  }

  /** Whether agents made all of `paths`, and left them with `statusKeys`. Without those, whether that may be so. */
  isAgentWork(paths: readonly string[], statusKeys?: ReadonlyMap<string, string>): boolean {
    return this.#records.hasFiles(paths, statusKeys);
  }

  listSessionFiles({ agent, session, remote }: ApprovalRequest): SessionFile[] {
    const key = getSessionKey(agent, session, remote);
    const files: SessionFile[] = [];
    for (const [path, { statusKey, sessionKey }] of this.#recentFiles)
      if (sessionKey === key) files.push([path, statusKey]);
    return files;
  }

  /** Records what earlier calls were predicted to do. Returns undefined if there is nothing to wait for. */
  waitForPredictedFiles(): Promise<unknown> | undefined {
    for (const [call, paths] of this.#unseenPaths) {
      const latestStart = call.startedAt + UNREPORTED_TIMEOUT_MS;
      if (Date.now() > latestStart) this.#unseenPaths.delete(call);
      this.#trackUpdate(this.#statusUpdates, this.#addUntouchedFiles(call, paths, latestStart));
    }
    return waitForUpdates(this.#statusUpdates, STATUS_TIMEOUT_MS);
  }

  /** Waits for the checkpoints of the calls that have ended. Returns undefined if there is nothing to wait for. */
  waitForAppearedFiles(): Promise<unknown> | undefined {
    return waitForUpdates(this.#checkpointUpdates, CHECKPOINT_TIMEOUT_MS);
  }

  /** For a call that starts now. If it is faster than these reads, its changes only count as someone else's. */
  startCall(call: ObservedCall, directories: string[]): void {
    if (call.createdPaths.length > 0) this.#unseenPaths.set(call, call.createdPaths);
    call.startState = waitForDelay().then(async () => {
      const followedPaths = call.isOpaque ? [...this.#recentFiles.keys()].slice(-MAX_FOLLOWED_FILES) : [];
      const [statuses, listings] = await Promise.all([
        readStatuses([...call.changedPaths, ...followedPaths]),
        readListings(call.isOpaque ? directories : []),
      ]);
      return { statuses, listings };
    });
  }

  /** For a call whose agent reported its end. */
  finishCall(call: ObservedCall, finishedAt: number, appearedPaths: Promise<AppearedPaths>): void {
    this.#unseenPaths.delete(call);
    if (!call.startState)
      return this.#trackUpdate(
        this.#statusUpdates,
        this.#addUntouchedFiles(call, call.createdPaths, finishedAt),
      );
    const earlierUpdates = waitForUpdates(this.#statusUpdates, STATUS_TIMEOUT_MS);
    const update = this.#addNamedFiles(call, finishedAt, earlierUpdates);
    this.#trackUpdate(this.#statusUpdates, update);
    if (!call.isOpaque) return;
    this.#trackUpdate(
      this.#checkpointUpdates,
      Promise.all([appearedPaths, update]).then(([paths, formerFiles]) =>
        this.#addAppearedFiles(call, finishedAt, paths, formerFiles),
      ),
    );
  }

  /** For a call whose start or end is not known: takes only the `paths` that have not changed since their creation. */
  async #addUntouchedFiles(call: ObservedCall, paths: readonly string[], latestBirth: number): Promise<void> {
    const statuses = await readStatuses(paths);
    const unseenPaths = paths.filter((path) => !statuses.has(path));
    if (unseenPaths.length === 0) this.#unseenPaths.delete(call);
    else if (this.#unseenPaths.has(call)) this.#unseenPaths.set(call, unseenPaths);
    this.#saveFiles(statuses, (_path, stats) => {
      const isUntouched = stats.isDirectory() || stats.ctimeMs - stats.birthtimeMs <= MAX_CREATION_MS;
      return isUntouched && isDuring(stats.birthtimeMs, call, latestBirth) ? call : undefined;
    });
  }

  /** Returns the agents' files as they were at the start of `call`, by `getIdentity`. */
  async #addNamedFiles(
    call: ObservedCall,
    finishedAt: number,
    earlierUpdates: Promise<unknown> | undefined,
  ): Promise<Map<string, AgentFile>> {
    const startStatuses = (await call.startState!).statuses;
    const statuses = await readStatuses([...call.createdPaths, ...startStatuses.keys()]);
    await earlierUpdates;
    const formerFiles = new Map<string, AgentFile>();
    for (const [path, stats] of startStatuses) {
      const statusKey = getKey(stats);
      const current = statuses.get(path);
      const isUnchanged = current && getKey(current) === statusKey;
      if (!isUnchanged && this.isAgentWork([path], new Map([[path, statusKey]])))
        formerFiles.set(getIdentity(stats), { ...this.#recentFiles.get(path), statusKey });
      if (!current) this.#recentFiles.delete(path);
    }
    this.#saveFiles(statuses, (path, stats) => {
      if (!stats.isDirectory() && !isDuring(stats.ctimeMs, call, finishedAt)) return undefined;
      const sameFile = formerFiles.get(getIdentity(stats));
      // A file that is older than the call was moved here.
      if (sameFile || !isDuring(stats.birthtimeMs || stats.mtimeMs, call, finishedAt)) return sameFile;
      const replaced = startStatuses.get(path);
      return call.createdPaths.includes(path) ? call : replaced && formerFiles.get(getIdentity(replaced));
    });
    return formerFiles;
  }

  async #addAppearedFiles(
    call: ObservedCall,
    finishedAt: number,
    { provedPaths, otherPaths, movedPaths }: AppearedPaths,
    formerFiles: ReadonlyMap<string, AgentFile>,
  ): Promise<void> {
    const listings = [...(await call.startState!).listings];
    const isUnlisted = (path: string): boolean =>
      listings.some(
        ([directory, names]) =>
          isWithin(path, directory) && !names.has(toRelativePath(path, directory).split("/")[0]!),
      );
    const absentPaths = new Set(call.mayBringFiles ? [] : [...provedPaths, ...otherPaths.filter(isUnlisted)]);
    const statuses = await readStatuses(
      [...provedPaths, ...otherPaths, ...movedPaths].slice(0, MAX_RECENT_FILES),
    );
    this.#saveFiles(statuses, (path, stats) => {
      if (call.createdPaths.includes(path) || !isDuring(stats.ctimeMs, call, finishedAt)) return undefined;
      const isNew = [stats.birthtimeMs, stats.mtimeMs].every((time) => isDuring(time, call, finishedAt));
      return formerFiles.get(getIdentity(stats)) ?? (isNew && absentPaths.has(path) ? {} : undefined);
    });
  }

  /** Records each of `statuses` for which `findOrigin` returns something. */
  #saveFiles(
    statuses: ReadonlyMap<string, Stats>,
    findOrigin: (path: string, stats: Stats) => Pick<AgentFile, "sessionKey"> | undefined,
  ): void {
    const statusKeys = new Map<string, string>();
    for (const [path, stats] of statuses) {
      const origin = findOrigin(path, stats);
      if (!origin) continue;
      this.#recentFiles.set(path, { statusKey: getKey(stats), sessionKey: origin.sessionKey });
      if (!stats.isDirectory()) statusKeys.set(path, getKey(stats));
    }
    if (statusKeys.size > 0) this.#records.saveFiles(statusKeys);
  }

  #trackUpdate(updates: Set<Promise<void>>, update: Promise<unknown>): void {
    const tracked: Promise<void> = update.catch(this.#logFailure).then(() => void updates.delete(tracked));
    updates.add(tracked);
  }
}

/** A read from a stalled file system never returns, so each update is waited for only once. */
function waitForUpdates(updates: Set<Promise<void>>, timeoutMs: number): Promise<unknown> | undefined {
  const awaited = [...updates];
  if (awaited.length === 0) return undefined;
  return raceTimeout(Promise.all(awaited), timeoutMs).then(() =>
    awaited.forEach((update) => updates.delete(update)),
  );
}

function isDuring(time: number, { startedAt }: ObservedCall, finishedAt: number): boolean {
  return time >= startedAt - FILE_CLOCK_LAG_MS && Math.floor(time) <= finishedAt;
}

function getKey(stats: Stats): string {
  const { ino: inode, size, mtimeMs: modifiedAt, ctimeMs: changedAt, birthtimeMs: createdAt } = stats;
  const kind = stats.isDirectory() ? "directory" : "file";
  return getCreationKey({ kind, inode, size, modifiedAt, changedAt, createdAt });
}

/** It stays the same through a write or a rename. An inode number alone is reused. */
function getIdentity({ dev, ino, birthtimeMs }: Stats): string {
  return `${dev} ${ino} ${birthtimeMs}`;
}

/** Omits the paths that are absent or cannot be examined. */
async function readStatuses(paths: readonly string[]): Promise<Map<string, Stats>> {
  const uniquePaths = [...new Set(paths)].filter((path) => !path.includes("\0"));
  const results = await Promise.all(uniquePaths.map((path) => lstat(path).catch(ignoreReadError)));
  return new Map(results.flatMap((stats, index) => (stats ? [[uniquePaths[index]!, stats]] : [])));
}

async function readListings(directories: string[]): Promise<Map<string, Set<string>>> {
  const results = await Promise.all(directories.map((path) => readdir(path).catch(ignoreReadError)));
  return new Map(results.flatMap((names, index) => (names ? [[directories[index]!, new Set(names)]] : [])));
}
