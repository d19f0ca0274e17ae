import { createHash, type Hash } from "node:crypto";
import { constants, inflateSync } from "node:zlib";
import { BoundedMap } from "../../text/bounded-map.ts";
import { InputError } from "../../text/errors.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import type { Disk } from "../disk.ts";
import { listNames, readBytes, readRange, readText } from "./git-files.ts";
import { readOffsetVarint } from "./index-file.ts";

const MAX_OBJECT_BYTES = 16 * 1024 * 1024;
const MAX_DELTA_DEPTH = 1000;
const MAX_DIRECTORY_COUNT = 6;
const FANOUT_OFFSET = 8;
const IDS_OFFSET = FANOUT_OFFSET + 256 * 4;
const OFFSET_DELTA = 6;
const REF_DELTA = 7;
const PACKED_TYPES = ["", "commit", "tree", "blob", "tag"];
const PACK_INDEX_SIGNATURE = "ff744f6300000002";
const INDEX_PAGE_BYTES = 8 * 1024;
const MAX_INDEX_PAGE_COUNT = 2048;
/** Enough of a zlib stream for the header of an object or a delta. */
const COMPRESSED_HEADER_BYTES = 512;

export interface GitObject {
  /** `commit`, `tree`, `blob` or `tag`. */
  type: string;
  content: Buffer;
}

interface PackHeader {
  type: number;
  /** Of the inflated data, which for a delta is not the object's content. */
  size: number;
  dataOffset: number;
  /** One of these is set for a delta. */
  baseOffset?: number;
  baseId?: string;
}

/** Returns a hash that gives a blob's id once it is updated with the blob's `size` bytes. */
export function createBlobHash(hashLength: number, size: number): Hash {
  return createHash(hashLength === 20 ? "sha1" : "sha256").update(`blob ${size}\0`);
}

/** Reads loose and packed objects: https://git-scm.com/docs/gitformat-pack. It never fetches a missing one. */
export class ObjectStore {
  readonly hashLength: number;
  readonly #disk: Disk;
  readonly #directories: string[];
  /** Without their extension. */
  readonly #packPaths: string[];
  readonly #rewrittenIds: ReadonlySet<string>;
  readonly #maxObjectBytes: number;
  readonly #indexPages = new BoundedMap<string, Buffer>(MAX_INDEX_PAGE_COUNT);
  readonly #looseNames = new Map<string, Set<string>>();

  /** Git would not use the stored content of `rewrittenIds`. Throws if an object directory cannot be read. */
  constructor(
    disk: Disk,
    directory: string,
    hashLength: number,
    rewrittenIds: ReadonlySet<string>,
    maxObjectBytes = MAX_OBJECT_BYTES,
  ) {
    this.hashLength = hashLength;
    this.#disk = disk;
    this.#rewrittenIds = rewrittenIds;
    this.#maxObjectBytes = maxObjectBytes;
    this.#directories = [directory];
    // The loop visits what it appends.
    for (const path of this.#directories)
      for (const line of readText(disk, `${path}/info/alternates`)?.match(/^[^#\r\n].*/gm) ?? [])
        if (line.startsWith('"') || this.#directories.push(toAbsolutePath(path, line)) > MAX_DIRECTORY_COUNT)
          throw new InputError(`The alternates of ${directory} are not supported`);
    this.#packPaths = this.#directories.flatMap((path) =>
      listNames(disk, `${path}/pack`).flatMap((name) =>
        name.endsWith(".idx") ? `${path}/pack/${name.slice(0, -4)}` : [],
      ),
    );
  }

  /** Throws if the object `id` is missing, replaced, malformed or too large, or on a timeout. */
  readObject(id: string, depth = 0): GitObject {
    if (depth === 0 && this.#rewrittenIds.has(id))
      throw new InputError(`Object ${id} is replaced or grafted`);
    const packed = this.#findPackedObject(id);
    if (packed) return this.#readPackedObject(packed.path, packed.offset, depth);
    for (const directory of this.#directories) {
      this.#checkLimits(depth);
      const compressed = readBytes(
        this.#disk,
        `${directory}/${id.slice(0, 2)}/${id.slice(2)}`,
        this.#maxObjectBytes,
      );
      const bytes = compressed && inflateSync(compressed, { maxOutputLength: this.#maxObjectBytes });
      if (!bytes) continue;
      return {
        type: bytes.toString("latin1", 0, bytes.indexOf(" ")),
        content: bytes.subarray(bytes.indexOf(0) + 1),
      };
    }
    throw new InputError(`Object ${id} is missing`);
  }

  /** Whether the object `id` is stored here. A partial clone lacks some. */
  hasObject(id: string): boolean {
    return (this.#findLoosePath(id) ?? this.#findPackedObject(id)) !== undefined;
  }

  /** Returns the size of the content of the object `id`, from its header. Throws if it is missing or malformed. */
  readObjectSize(id: string): number {
    const inflateStart = (path: string, position: number): Buffer =>
      inflateSync(readRange(this.#disk, path, position, COMPRESSED_HEADER_BYTES), {
        finishFlush: constants.Z_SYNC_FLUSH,
      });
    const packed = this.#findPackedObject(id);
    if (packed) {
      const { size, dataOffset, baseOffset, baseId } = this.#readPackHeader(packed.path, packed.offset);
      if ((baseOffset ?? baseId) === undefined) return size;
      return readResultSize(inflateStart(packed.path, dataOffset)).value;
    }
    const path = this.#findLoosePath(id);
    const digits = path && /^\w+ (\d+)\0/.exec(inflateStart(path, 0).toString("latin1", 0, 32))?.[1];
    if (!digits) throw new InputError(`Object ${id} is missing or malformed`);
    return Number(digits);
  }

  /** Returns the ids that start with the lower-case `prefix`: all of them, or at least two. */
  findObjectIds(prefix: string): string[] {
    const looseIds = this.#directories.flatMap((directory) =>
      listNames(this.#disk, `${directory}/${prefix.slice(0, 2)}`).map((name) => prefix.slice(0, 2) + name),
    );
    const lowestId = Buffer.from(prefix.padEnd(this.hashLength * 2, "0"), "hex");
    const packedIds = this.#packPaths.flatMap((packPath) => {
      const { index, objectCount } = this.#searchPackIndex(`${packPath}.idx`, lowestId);
      return [index, index + 1]
        .filter((candidate) => candidate < objectCount)
        .map((candidate) => this.#readPackId(`${packPath}.idx`, candidate).toString("hex"));
    });
    return [...new Set([...looseIds, ...packedIds])].filter((id) => id.startsWith(prefix));
  }

  #checkLimits(depth: number): void {
    if (depth > MAX_DELTA_DEPTH || this.#disk.isExpired())
      throw new InputError("MAX_DELTA_DEPTH or the timeout is exceeded");
  }

  #findLoosePath(id: string): string | undefined {
    for (const directory of this.#directories) {
      const path = `${directory}/${id.slice(0, 2)}`;
      if (!this.#looseNames.has(path)) this.#looseNames.set(path, new Set(listNames(this.#disk, path)));
      if (this.#looseNames.get(path)!.has(id.slice(2))) return `${path}/${id.slice(2)}`;
    }
    return undefined;
  }

  #findPackedObject(id: string): { path: string; offset: number } | undefined {
    const idBytes = Buffer.from(id, "hex");
    for (const packPath of this.#packPaths) {
      const offset = this.#findPackOffset(`${packPath}.idx`, idBytes);
      if (offset !== undefined) return { path: `${packPath}.pack`, offset };
    }
    return undefined;
  }

  /** Reads through a cache of pages, which overlap by the longest `length`: that of the header. */
  #readIndexRange(indexPath: string, position: number, length: number): Buffer {
    const start = position % INDEX_PAGE_BYTES;
    const key = `${position - start} ${indexPath}`;
    let page = this.#indexPages.get(key);
    if (!page) {
      page = readRange(this.#disk, indexPath, position - start, INDEX_PAGE_BYTES + IDS_OFFSET);
      this.#indexPages.set(key, page);
    }
    return page.subarray(start, start + length);
  }

  #readPackId(indexPath: string, index: number): Buffer {
    return this.#readIndexRange(indexPath, IDS_OFFSET + index * this.hashLength, this.hashLength);
  }

  /** Returns the index of the first id that is not less than `id`. */
  #searchPackIndex(indexPath: string, id: Buffer): { index: number; objectCount: number; isFound: boolean } {
    this.#checkLimits(0);
    const header = this.#readIndexRange(indexPath, 0, IDS_OFFSET);
    if (header.toString("hex", 0, FANOUT_OFFSET) !== PACK_INDEX_SIGNATURE)
      throw new InputError(`Pack index ${indexPath} is not of version 2`);
    const readFanout = (byte: number): number =>
      byte < 0 ? 0 : header.readUInt32BE(FANOUT_OFFSET + byte * 4);
    const objectCount = readFanout(255);
    let low = readFanout(id[0]! - 1);
    for (let high = readFanout(id[0]!); low < high;) {
      const middle = Math.floor((low + high) / 2);
      const order = id.compare(this.#readPackId(indexPath, middle));
      if (order === 0) return { index: middle, objectCount, isFound: true };
      if (order > 0) low = middle + 1;
      else high = middle;
    }
    return { index: low, objectCount, isFound: false };
  }

  #findPackOffset(indexPath: string, id: Buffer): number | undefined {
    const { index, objectCount, isFound } = this.#searchPackIndex(indexPath, id);
    if (!isFound) return undefined;
    const offsetsStart = IDS_OFFSET + objectCount * (id.length + 4);
    const offset = this.#readIndexRange(indexPath, offsetsStart + index * 4, 4).readUInt32BE();
    if (offset < 2 ** 31) return offset;
    const position = offsetsStart + objectCount * 4 + (offset - 2 ** 31) * 8;
    return Number(this.#readIndexRange(indexPath, position, 8).readBigUInt64BE());
  }

  #readPackHeader(packPath: string, offset: number): PackHeader {
    const header = readRange(this.#disk, packPath, offset, 64);
    const type = (header[0]! >> 4) & 7;
    const { value, end } = header[0]! & 0x80 ? readSizeVarint(header, 1) : { value: 0, end: 1 };
    const size = (header[0]! & 15) + value * 16;
    if (type === OFFSET_DELTA) {
      const distance = readOffsetVarint(header, end);
      return { type, size, dataOffset: offset + distance.end, baseOffset: offset - distance.value };
    }
    if (type !== REF_DELTA) return { type, size, dataOffset: offset + end };
    const idEnd = end + this.hashLength;
    return { type, size, dataOffset: offset + idEnd, baseId: header.toString("hex", end, idEnd) };
  }

  #readPackedObject(packPath: string, offset: number, depth: number): GitObject {
    this.#checkLimits(depth);
    const { type, size, dataOffset, baseOffset, baseId } = this.#readPackHeader(packPath, offset);
    if (size > this.#maxObjectBytes) throw new InputError(`Object size ${size} exceeds maxObjectBytes`);
    let base: GitObject | undefined;
    if (baseOffset !== undefined) base = this.#readPackedObject(packPath, baseOffset, depth + 1);
    else if (baseId !== undefined) base = this.readObject(baseId, depth + 1);
    // A pack does not store the compressed size, so this reads its upper bound.
    const compressed = readRange(this.#disk, packPath, dataOffset, size + (size >> 3) + 128);
    const data = inflateSync(compressed, { maxOutputLength: this.#maxObjectBytes });
    return base
      ? { type: base.type, content: applyDelta(base.content, data, this.#maxObjectBytes) }
      : { type: PACKED_TYPES[type] ?? "", content: data };
  }
}

function readSizeVarint(bytes: Buffer, start: number): { value: number; end: number } {
  let value = 0;
  for (let index = start; ; index++) {
    const byte = bytes.readUInt8(index);
    value += (byte & 0x7f) * 128 ** (index - start);
    if (byte < 0x80) return { value, end: index + 1 };
  }
}

/** A delta starts with the sizes of its base and its result. */
function readResultSize(delta: Buffer): { value: number; end: number } {
  return readSizeVarint(delta, readSizeVarint(delta, 0).end);
}

function applyDelta(base: Buffer, delta: Buffer, maxBytes: number): Buffer {
  const resultSize = readResultSize(delta);
  if (!(resultSize.value <= maxBytes)) throw new InputError(`Delta result exceeds ${maxBytes} bytes`);
  const result = Buffer.alloc(resultSize.value);
  let position = resultSize.end;
  const readOperand = (presenceBits: number, byteCount: number): number => {
    let value = 0;
    for (let index = 0; index < byteCount; index++)
      if (presenceBits & (1 << index)) value += delta.readUInt8(position++) * 256 ** index;
    return value;
  };
  for (let length = 0; position < delta.length;) {
    const opcode = delta[position++]!;
    if (opcode & 0x80) {
      const start = readOperand(opcode, 4);
      length += base.copy(result, length, start, start + (readOperand(opcode >> 4, 3) || 0x10000));
    } else {
      length += delta.copy(result, length, position, position + opcode);
      position += opcode;
    }
  }
  return result;
}
