export const GITLINK_MODE = 0o160000;
export const DIRECTORY_MODE = 0o040000;
export const EXECUTABLE_MODE = 0o100755;
export const LINK_MODE = 0o120000;

const STAT_LENGTH = 40;
const ASSUME_VALID_FLAG = 0x8000;
const EXTENDED_FLAG = 0x4000;
const STAGE_MASK = 0x3000;
const SKIP_WORKTREE_FLAG = 0x4000;
const INTENT_TO_ADD_FLAG = 0x2000;
const MAX_PATH_LENGTH = 4096;

export interface IndexEntry {
  path: string;
  mode: number;
  /** The offset of the entry in `GitIndex.bytes`. Its stat data and object id are decoded on demand. */
  offset: number;
  isConflicted: boolean;
  skipsWorktree: boolean;
  isAssumedValid: boolean;
  isIntentToAdd: boolean;
  /** Set for a file below a sparse directory, whose `offset` is that of the directory. */
  id?: string;
}

export interface GitIndex {
  bytes: Buffer;
  hashLength: number;
  /** Sorted by the bytes of the path. */
  entries: IndexEntry[];
  /** The tree id of each directory whose cached tree is valid. A key is empty or ends with a slash. */
  treeIds: Map<string, string>;
}

/**
 * Parses an index of version 2, 3 or 4: https://git-scm.com/docs/index-format. Returns undefined if it is malformed or
 * split. `hashLength` is in bytes.
 */
export function parseGitIndex(bytes: Buffer, hashLength = 20): GitIndex | undefined {
  if (bytes.length < 12 + hashLength || bytes.toString("latin1", 0, 4) !== "DIRC") return undefined;
  const version = bytes.readUInt32BE(4);
  if (version < 2 || version > 4) return undefined;
  // Slicing one string is several times faster than decoding each path.
  const text = bytes.toString("latin1");
  const entries: IndexEntry[] = [];
  let offset = 12;
  let name = "";
  for (let remainingCount = bytes.readUInt32BE(8); remainingCount > 0; remainingCount--) {
    const flagsOffset = offset + STAT_LENGTH + hashLength;
    if (flagsOffset + 4 > bytes.length) return undefined;
    const flags = bytes.readUInt16BE(flagsOffset);
    const extendedFlags = flags & EXTENDED_FLAG ? bytes.readUInt16BE(flagsOffset + 2) : 0;
    let nameStart = flagsOffset + (flags & EXTENDED_FLAG ? 4 : 2);
    let prefix = "";
    if (version === 4) {
      const removedLength = readOffsetVarint(bytes, nameStart);
      prefix = name.slice(0, name.length - removedLength.value);
      nameStart = removedLength.end;
    }
    const end = text.indexOf("\0", nameStart);
    if (end < 0 || prefix.length + end - nameStart > MAX_PATH_LENGTH) return undefined;
    name = prefix + text.slice(nameStart, end);
    entries.push({
      path: decodeUtf8(name),
      mode: bytes.readUInt16BE(offset + 26),
      offset,
      isConflicted: (flags & STAGE_MASK) !== 0,
      isAssumedValid: (flags & ASSUME_VALID_FLAG) !== 0,
      skipsWorktree: (extendedFlags & SKIP_WORKTREE_FLAG) !== 0,
      isIntentToAdd: (extendedFlags & INTENT_TO_ADD_FLAG) !== 0,
    });
    offset = version === 4 ? end + 1 : offset + ((end - offset + 8) & ~7);
  }
  let treeIds = new Map<string, string>();
  while (offset + 8 <= bytes.length - hashLength) {
    const signature = text.slice(offset, offset + 4);
    const end = offset + 8 + bytes.readUInt32BE(offset + 4);
    // An extension is optional only if its signature starts with a capital letter. That of a split index is `link`.
    if (!/^(?:[A-Z]|sdir)/.test(signature)) return undefined;
    if (signature === "TREE") treeIds = parseCachedTrees(text.slice(offset + 8, end), hashLength);
    offset = end;
  }
  return { bytes, hashLength, entries, treeIds };
}

export function getEntryId({ bytes, hashLength }: GitIndex, { offset, id }: IndexEntry): string {
  return id ?? bytes.toString("hex", offset + STAT_LENGTH, offset + STAT_LENGTH + hashLength);
}

/** Returns the stat data that git recorded for an entry. `inode` and `size` are truncated to 32 bits. */
export function getEntryStats(
  { bytes }: GitIndex,
  { offset }: IndexEntry,
): Record<"changedAt" | "modifiedAt" | "inode" | "size", number> {
  return {
    changedAt: bytes.readUInt32BE(offset) * 1000 + bytes.readUInt32BE(offset + 4) / 1e6,
    modifiedAt: bytes.readUInt32BE(offset + 8) * 1000 + bytes.readUInt32BE(offset + 12) / 1e6,
    inode: bytes.readUInt32BE(offset + 20),
    size: bytes.readUInt32BE(offset + 36),
  };
}

/** Reads the variable-length integer that index version 4 and offset deltas use. */
export function readOffsetVarint(bytes: Buffer, start: number): { value: number; end: number } {
  let end = start;
  let value = -1;
  let byte;
  do {
    byte = bytes[end++] ?? 0;
    value = (value + 1) * 128 + (byte & 0x7f);
  } while (byte & 0x80);
  return { value, end };
}

function parseCachedTrees(text: string, hashLength: number): Map<string, string> {
  const treeIds = new Map<string, string>();
  const header = /([^\0]*)\0(-?\d+) (\d+)\n/y;
  const parents: { prefix: string; remainingCount: number }[] = [];
  for (let match; (match = header.exec(text));) {
    while (parents.at(-1)?.remainingCount === 0) parents.pop();
    const parent = parents.at(-1);
    if (parent) parent.remainingCount--;
    const prefix = parent ? `${parent.prefix}${decodeUtf8(match[1]!)}/` : "";
    if (prefix.length > MAX_PATH_LENGTH) break;
    parents.push({ prefix, remainingCount: Number(match[3]) });
    if (match[2]!.startsWith("-")) continue;
    const id = text.slice(header.lastIndex, header.lastIndex + hashLength);
    treeIds.set(prefix, Buffer.from(id, "latin1").toString("hex"));
    header.lastIndex += hashLength;
  }
  return treeIds;
}

function decodeUtf8(latin1Text: string): string {
  return /[\x80-\xff]/.test(latin1Text) ? Buffer.from(latin1Text, "latin1").toString() : latin1Text;
}
