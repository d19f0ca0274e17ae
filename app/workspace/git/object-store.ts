import { inflateSync } from "node:zlib";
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

export interface GitObject {
  /** `commit`, `tree`, `blob` or `tag`. */
  type: string;
  content: Buffer;
}

/** Reads loose and packed objects: https://git-scm.com/docs/gitformat-pack. It never fetches a missing one. */
export class ObjectStore {
  readonly hashLength: number;
  readonly #disk: Disk;
  readonly #directories: string[];
  /** Without their extension. */
  readonly #packPaths: string[];
  readonly #rewrittenIds: ReadonlySet<string>;

  /** Git would not use the stored content of `rewrittenIds`. Throws if an object directory cannot be read. */
  constructor(disk: Disk, directory: string, hashLength: number, rewrittenIds: ReadonlySet<string>) {
    this.hashLength = hashLength;
    this.#disk = disk;
    this.#rewrittenIds = rewrittenIds;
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
    for (const packPath of this.#packPaths) {
      const offset = this.#findPackOffset(`${packPath}.idx`, Buffer.from(id, "hex"));
      if (offset !== undefined) return this.#readPackedObject(`${packPath}.pack`, offset, depth);
    }
    for (const directory of this.#directories) {
      this.#checkLimits(depth);
      const compressed = readBytes(
        this.#disk,
        `${directory}/${id.slice(0, 2)}/${id.slice(2)}`,
        MAX_OBJECT_BYTES,
      );
      const bytes = compressed && inflateSync(compressed, { maxOutputLength: MAX_OBJECT_BYTES });
      if (!bytes) continue;
      return {
        type: bytes.toString("latin1", 0, bytes.indexOf(" ")),
        content: bytes.subarray(bytes.indexOf(0) + 1),
      };
    }
    throw new InputError(`Object ${id} is missing`);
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

  #readPackId(indexPath: string, index: number): Buffer {
    return readRange(this.#disk, indexPath, IDS_OFFSET + index * this.hashLength, this.hashLength);
  }

  /** Returns the index of the first id that is not less than `id`. */
  #searchPackIndex(indexPath: string, id: Buffer): { index: number; objectCount: number; isFound: boolean } {
    this.#checkLimits(0);
    const header = readRange(this.#disk, indexPath, 0, IDS_OFFSET);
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
    const offset = readRange(this.#disk, indexPath, offsetsStart + index * 4, 4).readUInt32BE();
    if (offset < 2 ** 31) return offset;
    const position = offsetsStart + objectCount * 4 + (offset - 2 ** 31) * 8;
    return Number(readRange(this.#disk, indexPath, position, 8).readBigUInt64BE());
  }

  #readPackedObject(packPath: string, offset: number, depth: number): GitObject {
    this.#checkLimits(depth);
    const header = readRange(this.#disk, packPath, offset, 64);
    const type = (header[0]! >> 4) & 7;
    const sizeRest = header[0]! & 0x80 ? readSizeVarint(header, 1) : { value: 0, end: 1 };
    const size = (header[0]! & 15) + sizeRest.value * 16;
    if (size > MAX_OBJECT_BYTES) throw new InputError(`Object size ${size} exceeds MAX_OBJECT_BYTES`);
    let dataStart = sizeRest.end;
    let base: GitObject | undefined;
    if (type === OFFSET_DELTA) {
      const distance = readOffsetVarint(header, dataStart);
      base = this.#readPackedObject(packPath, offset - distance.value, depth + 1);
      dataStart = distance.end;
    } else if (type === REF_DELTA) {
      base = this.readObject(header.toString("hex", dataStart, dataStart + this.hashLength), depth + 1);
      dataStart += this.hashLength;
    }
    // A pack does not store the compressed size, so this reads its upper bound.
    const compressed = readRange(this.#disk, packPath, offset + dataStart, size + (size >> 3) + 128);
    const data = inflateSync(compressed, { maxOutputLength: MAX_OBJECT_BYTES });
    return base
      ? { type: base.type, content: applyDelta(base.content, data) }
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

function applyDelta(base: Buffer, delta: Buffer): Buffer {
  const resultSize = readSizeVarint(delta, readSizeVarint(delta, 0).end);
  if (!(resultSize.value <= MAX_OBJECT_BYTES)) throw new InputError("Delta result exceeds MAX_OBJECT_BYTES");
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
