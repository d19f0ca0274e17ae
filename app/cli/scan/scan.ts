import { once } from "node:events";
import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { escapeLineBreaks, sanitizeText } from "../../display/sanitize.ts";
import { type Source, toSource } from "../../display/source.ts";
import { isReadError } from "../../text/errors.ts";
import { readStandardInput } from "../input.ts";
import { isBinary } from "./binary.ts";
import { scanSource } from "./findings.ts";
import { ScanReport } from "./report.ts";
import { type WalkEntry, walkPaths } from "./walk.ts";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const TOO_LARGE = "larger than the limit of 64 MiB";
const STANDARD_INPUT = "<stdin>";

export async function runScanCommand(paths: string[], { json = false }: { json?: boolean }): Promise<void> {
  const report = new ScanReport(json);
  for (const path of paths.length > 0 ? paths : ["-"]) {
    if (path === "-") {
      const bytes = await readStandardInput(MAX_FILE_BYTES, `The input is ${TOO_LARGE}.`);
      await scanBytes(report, STANDARD_INPUT, bytes);
    } else for (const entry of walkPaths(path)) await scanEntry(report, entry);
  }
  process.exitCode = report.printSummary();
}

async function scanEntry(report: ScanReport, entry: WalkEntry): Promise<void> {
  const path = escapeLineBreaks(sanitizeText(entry.path.includes("\ufffd") ? entry.location : entry.path));
  if (entry.type === "skipped") return report.addSkipped(path, entry.cause);
  const bytes = entry.type === "failed" ? entry.error : readFileBytes(entry.location);
  if (bytes instanceof Error) {
    const { errno = 0, message } = bytes as NodeJS.ErrnoException;
    return report.addError(
      path,
      getSystemErrorMap().get(errno)?.[1] ?? escapeLineBreaks(sanitizeText(message)),
    );
  }
  return scanBytes(report, path, bytes);
}

function readFileBytes(location: string | Buffer): Buffer | Error {
  let file: number | undefined;
  try {
    file = openSync(location, "r");
    const stats = fstatSync(file);
    if (stats.isCharacterDevice() || stats.isBlockDevice()) return new Error("a device, not a file");
    return stats.size > MAX_FILE_BYTES ? new Error(TOO_LARGE) : readFileSync(file);
  } catch (error) {
    if (!isReadError(error)) throw error;
    return error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

async function scanBytes(report: ScanReport, path: string, bytes: Buffer): Promise<void> {
  const isUtf16 = getBOMEncoding(bytes)?.startsWith("utf-16");
  if (!isUtf16 && path !== STANDARD_INPUT && isBinary(path, bytes)) {
    return report.addSkipped(path, "binary data, or UTF-16 with no byte order mark");
  }
  // UTF-8 is read by the sanitizer itself, which keeps each invalid byte so as to report it.
  const source = toSource(isUtf16 ? legacyHookDecode(bytes) : bytes);
  for (const finding of scanSource(stripBom(source))) {
    report.addFinding(path, finding);
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  }
  report.countFile();
}

function stripBom(source: Source): Source {
  return source.text.startsWith("\ufeff") ? { ...source, text: source.text.slice(1) } : source;
}
