import { hasErrorCode, isReadError } from "../../app/text/errors.ts";

const SQLITE_CORRUPT = 11;
const SQLITE_FULL = 13;
const SQLITE_NOTADB = 26;

/** Returns the failure that `error`, thrown by an operation on the store's files, stands for. It rethrows any other. */
export function classifyFailure(error: unknown): "disk-full" | "unavailable" {
  if (hasErrorCode(error, "ENOSPC", "EDQUOT") || getSqliteCode(error) === SQLITE_FULL) return "disk-full";
  if (isReadError(error) || hasErrorCode(error, "ERR_SQLITE_ERROR")) return "unavailable";
  throw error;
}

export function isCatalogDamaged(error: unknown): boolean {
  return [SQLITE_CORRUPT, SQLITE_NOTADB].includes(getSqliteCode(error));
}

function getSqliteCode(error: unknown): number {
  return ((error as { errcode?: number } | undefined)?.errcode ?? 0) & 0xff;
}
