import { isUtf8 } from "node:buffer";
import { type DisplayText, formatDisplayText, toDisplayText } from "../../display/display-text.ts";
import type { Disk } from "../../workspace/disk.ts";

export type FileContent =
  | { kind: "text"; text: string }
  | { kind: "missing" }
  /** `description` completes the sentence "The file …". */
  | { kind: "opaque"; description: DisplayText };

export const MISSING_CONTENT: FileContent = { kind: "missing" };

/** Reads the file at `realPath`, if it is UTF-8 text of at most `maxBytes`. */
export function readFileContent(disk: Disk, realPath: string, maxBytes: number): FileContent {
  const result = disk.readFile(realPath, maxBytes);
  switch (result.status) {
    case "read":
      return decodeContent(result.bytes);
    case "missing":
      return MISSING_CONTENT;
    case "too-large":
      return createOversizedContent(result.size);
    case "not-regular":
      return createOpaqueContent(
        disk.getStatus(realPath)?.kind === "directory"
          ? toDisplayText("is a directory")
          : toDisplayText("is a FIFO, socket or device, not a regular file"),
      );
    case "unreadable":
      return createOpaqueContent(toDisplayText("could not be read"));
    case "timeout":
      return createOpaqueContent(toDisplayText("could not be read within the time limit"));
  }
}

export function createOpaqueContent(description: DisplayText): FileContent {
  return { kind: "opaque", description };
}

export function createOversizedContent(byteCount: number): FileContent {
  return createOpaqueContent(formatDisplayText`is too large (${formatSize(byteCount)})`);
}

export function decodeContent({ buffer, byteOffset, length }: Uint8Array): FileContent {
  const bytes = Buffer.from(buffer, byteOffset, length);
  const size = formatSize(bytes.length);
  if (/^(?:fffe|feff)$/.test(bytes.toString("hex", 0, 2)))
    return createOpaqueContent(formatDisplayText`is UTF-16 text, not UTF-8 (${size})`);
  if (bytes.includes(0)) return createOpaqueContent(formatDisplayText`is binary (${size})`);
  if (!isUtf8(bytes)) return createOpaqueContent(formatDisplayText`is not valid UTF-8 (${size})`);
  return { kind: "text", text: bytes.toString() };
}

function formatSize(byteCount: number): DisplayText {
  const roundToTenth = (unitSize: number): number => Math.round((10 * byteCount) / unitSize) / 10;
  if (byteCount >= 2 ** 30) return formatDisplayText`${roundToTenth(2 ** 30)} GB`;
  if (byteCount >= 2 ** 20) return formatDisplayText`${roundToTenth(2 ** 20)} MB`;
  if (byteCount >= 2 ** 10) return formatDisplayText`${roundToTenth(2 ** 10)} KB`;
  return byteCount === 1 ? toDisplayText("1 byte") : formatDisplayText`${byteCount} bytes`;
}
