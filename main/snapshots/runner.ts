import { existsSync } from "node:fs";
import { join } from "node:path";
import { InputError, isSystemError } from "../../app/text/errors.ts";
import { raceTimeout } from "../support/delay.ts";
import type { Vault } from "../support/vault.ts";
import { getEmptyUsage } from "./disk-space.ts";
import { KeyLoader } from "./key-loader.ts";
import type { SnapshotJobs, SnapshotRunner, StoreLimits, StoreUsage } from "./model.ts";
import { JOURNAL_FILE_NAME } from "./restore-model.ts";

type JobName = keyof SnapshotJobs;

export interface JobMessage {
  directory: string;
  /** In base64. The first one encrypts. */
  keys: string[];
  name: JobName;
  input: unknown;
}

/** `failure` is the message of an `InputError`. */
export type JobReply = { result: unknown } | { failure: string };

const DIRECTORY_NAME = "snapshots";
/** These work while the keyring is locked. */
const KEYLESS_JOBS: JobName[] = ["getUsage", "deleteExpired", "deleteAll"];
/** If there is no store, these neither create one nor start the thread. */
const OPTIONAL_JOBS: JobName[] = [...KEYLESS_JOBS, "findLatestCopy"];
/** A locked keyring may show a prompt, and answer only once that is closed. */
const KEY_TIMEOUT_MS = 5000;

export function hasRestoreJournal(dataDirectory: string): boolean {
  return existsSync(join(dataDirectory, DIRECTORY_NAME, JOURNAL_FILE_NAME));
}

/** Returns the runner for the store in `dataDirectory`. `sendJob` passes a message to `executeSnapshotJob`. */
export function createSnapshotRunner(
  dataDirectory: string,
  vault: Vault,
  sendJob: (message: JobMessage) => Promise<JobReply>,
): SnapshotRunner {
  const directory = join(dataDirectory, DIRECTORY_NAME);
  const runningJobs = new Set<Promise<unknown>>();
  let lastDeletion: Promise<unknown> | undefined;
  const keyLoader = new KeyLoader(directory, vault, async () => {
    const usage = await runJob("getUsage", { maxStoreBytes: 0, retentionMs: 0 });
    return (usage as StoreUsage).snapshotCount > 0;
  });

  async function loadKeys(): Promise<string[]> {
    const keys = await raceTimeout(keyLoader.loadKeys(), KEY_TIMEOUT_MS).catch((error: unknown) => {
      throw isSystemError(error) ? new InputError(`The key file cannot be accessed: ${error.code}`) : error;
    });
    if (!keys) throw new InputError(`The keyring did not answer within ${KEY_TIMEOUT_MS} ms`);
    return keys;
  }

  async function runJob(name: JobName, input: unknown): Promise<unknown> {
    if (OPTIONAL_JOBS.includes(name) && !existsSync(directory))
      return name === "getUsage" ? getEmptyUsage(dataDirectory, input as StoreLimits) : undefined;
    const keys = KEYLESS_JOBS.includes(name) ? [] : await loadKeys();
    const reply = await sendJob({ directory, keys, name, input });
    if ("failure" in reply) throw new InputError(reply.failure);
    return reply.result;
  }

  return (name, input) => {
    // `deleteAll` runs alone, so that it neither interrupts a restore nor leaves a part of a save.
    const earlierJobs = name === "deleteAll" ? [...runningJobs] : [lastDeletion];
    const job = Promise.allSettled(earlierJobs)
      .then(() => runJob(name, input))
      .finally(() => runningJobs.delete(job));
    runningJobs.add(job);
    if (name === "deleteAll") lastDeletion = job;
    return job as Promise<never>;
  };
}
