import { realpathSync } from "node:fs";
import type { CopyObstacle, CopyPlan } from "../../app/assessment/copy-plan.ts";
import { formatDisplayText } from "../../app/display/display-text.ts";
import { isProjectPath } from "../../app/policy/project.ts";
import { BoundedMap } from "../../app/text/bounded-map.ts";
import { tryRead } from "../../app/text/errors.ts";
import { findAncestorIn, isWithin, replacePrefix } from "../../app/text/paths.ts";
import { normalizeSeparators } from "../../app/workspace/real-path.ts";
import {
  SESSION_SHARE,
  type SkipReason,
  type SnapshotRunner,
  type SnapshotSummary,
  type StoreLimits,
} from "../snapshots/model.ts";
import type { SettingsFile } from "../store/settings.ts";
import { raceTimeout } from "../support/delay.ts";
import { redactError, type ScopedLogger } from "../support/logger.ts";
import { getCallKey, getRootSessionKey } from "./call-log.ts";
import type { AssessedRequest } from "./queue.ts";

interface Dependencies {
  runJob: SnapshotRunner;
  settings: SettingsFile;
  home: string;
  logger: ScopedLogger;
}

/** `card`: a person is asked. `unasked`: nobody is. `stand-in`: nobody is, provided that the copy is complete. */
export type CopyPurpose = "card" | "unasked" | "stand-in";

/** Why a request gets no complete copy. */
export type CopyProblem = CopyObstacle | SkipReason | "disabled" | "excluded" | "partly-excluded";

const DAY_MS = 24 * 60 * 60 * 1000;
const SAVE_TIMEOUT_MS = 30_000;
/** A job commits after its deadline, but one that reads from a stalled file system never ends. */
const JOB_TIMEOUT_MS = 2 * SAVE_TIMEOUT_MS;
const MAX_RECENT_COPIES = 100;
const NOTHING_SAVED = { fileCount: 0, hasCredentialFile: false, statusKeys: new Map<string, string>() };

/** Saves the predicted targets of requests, as far as the settings permit. */
export class SnapshotService {
  readonly runJob: SnapshotRunner;
  /** How often every snapshot has been deleted. */
  deletionCount = 0;
  readonly #dependencies: Dependencies;
  readonly #realHome: string;
  readonly #copies = new WeakMap<AssessedRequest, SnapshotSummary>();
  /** The copies of the watched calls that were escalated, by `getCallKey`, until the agent asks about them. */
  readonly #escalatedCopies = new BoundedMap<string, Promise<SnapshotSummary | undefined>>(MAX_RECENT_COPIES);
  #excludedDirectories: { setting: string[]; realPaths: Set<string> } | undefined;

  constructor(dependencies: Dependencies) {
    this.#dependencies = dependencies;
    this.runJob = dependencies.runJob;
    this.#realHome = this.#resolveDirectory("~");
  }

  get limits(): StoreLimits {
    const { current, isUnread } = this.#dependencies.settings;
    // An unreadable file may specify a longer retention than the default.
    const retentionMs = isUnread ? Number.MAX_SAFE_INTEGER : current.snapshotRetentionDays * DAY_MS;
    return { maxStoreBytes: current.snapshotMaxMegabytes * 2 ** 20, retentionMs };
  }

  /** Whether the settings permit copies of what is at the real path `path`. */
  isEnabledFor(path: string): boolean {
    const { snapshots, snapshotExcludedProjects: setting } = this.#dependencies.settings.current;
    if (this.#excludedDirectories?.setting !== setting)
      this.#excludedDirectories = { setting, realPaths: new Set(setting.map(this.#resolveDirectory)) };
    return snapshots && findAncestorIn(this.#excludedDirectories.realPaths, path) === undefined;
  }

  /** Lists the real paths of the directories that the settings leave out, as of the last `isEnabledFor`. */
  listExcludedDirectories(): string[] {
    return [...(this.#excludedDirectories?.realPaths ?? [])];
  }

  /** Whether the real path `root` is narrow enough to be a project. */
  isProjectRoot(root: string): boolean {
    return !isWithin(this.#realHome, root) && isProjectPath(root, this.#realHome);
  }

  /** Returns what is known to prevent a complete copy for `assessed`, which includes the failure of an earlier one. */
  findProblem(assessed: AssessedRequest): CopyProblem | undefined {
    const plan = assessed.facts.copyPlan;
    if (!this.#dependencies.settings.current.snapshots) return "disabled";
    if (!plan) return undefined;
    const isEnabled = (path: string): boolean => this.isEnabledFor(path);
    // A target directory may contain a project that is left out.
    if (!plan.targetPaths.every(isEnabled) || !plan.lostPaths.every(isEnabled))
      return plan.targetPaths.some(isEnabled) ? "partly-excluded" : "excluded";
    if (plan.obstacle) return plan.obstacle;
    if (plan.byteCount > this.limits.maxStoreBytes * SESSION_SHARE) return "store-full";
    return this.getCopy(assessed)?.skipReason;
  }

  /** Lists the files that `assessed` destroys for good unless a copy for `purpose` holds them. */
  listLostPaths(assessed: AssessedRequest, purpose: CopyPurpose): string[] {
    return this.#selectPaths(assessed, assessed.facts.copyPlan?.lostPaths ?? [], purpose);
  }

  /** Returns the last copy that was made for `assessed`. */
  getCopy(assessed: AssessedRequest): SnapshotSummary | undefined {
    return this.#copies.get(assessed);
  }

  /** Skips what is not saved by `deadline`. Returns undefined if there is nothing to save. The promise never rejects. */
  saveTargets(
    assessed: AssessedRequest,
    purpose: CopyPurpose,
    deadline = Date.now() + SAVE_TIMEOUT_MS,
  ): Promise<SnapshotSummary> | undefined {
    const { copyPlan: plan, project } = assessed.facts;
    if (!plan || !project) return undefined;
    const paths = this.#selectPaths(assessed, plan.targetPaths, purpose);
    const removedRefs = plan.removedRefs.filter(({ root }) => this.isEnabledFor(root));
    if (paths.length + removedRefs.length === 0) return undefined;
    const job = this.runJob("saveTargets", {
      root: project.root,
      sessionKey: getRootSessionKey(assessed.request),
      limits: this.limits,
      deadline,
      paths,
      excludedPaths: this.#listExcludedPaths(plan),
      priorityPaths: this.listLostPaths(assessed, purpose),
      distrustsGit: plan.distrustsGit,
      isProtected: purpose === "stand-in",
      removedRefs,
    }).catch((error: unknown): SnapshotSummary => {
      this.logFailure(error);
      return { ...NOTHING_SAVED, skipReason: "unavailable" };
    });
    return raceTimeout(job, JOB_TIMEOUT_MS).then((copy) =>
      this.#setCopy(assessed, copy ?? { ...NOTHING_SAVED, skipReason: "timeout" }),
    );
  }

  /** Keeps `copy`, which is that of a watched call, for the request in which the agent asks about that call. */
  keepEscalatedCopy(assessed: AssessedRequest, copy: Promise<SnapshotSummary | undefined>): void {
    this.#escalatedCopies.set(getCallKey(assessed.request), copy);
  }

  /** Gives `assessed` the copy that was made when its call was watched. Returns undefined if there is none. */
  adoptEscalatedCopy(assessed: AssessedRequest): Promise<unknown> | undefined {
    if (this.#escalatedCopies.size === 0 || !assessed.request.hook) return undefined;
    const key = getCallKey(assessed.request);
    const copy = this.#escalatedCopies.get(key);
    this.#escalatedCopies.delete(key);
    return copy?.then((summary) => summary && this.#setCopy(assessed, summary));
  }

  deleteAll(): Promise<void> {
    this.deletionCount++;
    return this.runJob("deleteAll", undefined);
  }

  readonly logFailure = (error: unknown): undefined => {
    this.#dependencies.logger.error(formatDisplayText`A snapshot job failed: ${redactError(error)}`);
  };

  /** A later copy that holds nothing, as after the call has already run, does not replace an earlier one. */
  #setCopy(assessed: AssessedRequest, copy: SnapshotSummary): SnapshotSummary {
    const earlier = copy.id === undefined ? this.getCopy(assessed) : undefined;
    this.#copies.set(assessed, earlier ? { ...earlier, skipReason: copy.skipReason } : copy);
    return copy;
  }

  /** Nothing outside the project is copied without a card. */
  #selectPaths(assessed: AssessedRequest, paths: readonly string[], purpose: CopyPurpose): string[] {
    const enabledPaths = paths.filter((path) => this.isEnabledFor(path));
    if (purpose === "card" || enabledPaths.length === 0) return enabledPaths;
    const root = assessed.facts.project?.root;
    return root !== undefined && this.isProjectRoot(root)
      ? enabledPaths.filter((path) => isWithin(path, root))
      : [];
  }

  #listExcludedPaths({ excludedPaths, shreddedPaths }: CopyPlan): string[] {
    return [...excludedPaths, ...shreddedPaths, ...this.listExcludedDirectories()];
  }

  readonly #resolveDirectory = (directory: string): string => {
    const path = replacePrefix(normalizeSeparators(directory), "~", this.#dependencies.home);
    return normalizeSeparators(tryRead(() => realpathSync.native(path)) ?? path).replace(/\/+$/, "");
  };
}
