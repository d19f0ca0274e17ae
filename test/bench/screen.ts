import { openSync, readFileSync, readSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

/** The screen region that contains both apps' text: below the title bar and left of the notifications. */
const TEXT_AREA = { top: 125, bottom: 300, right: 1090 };
const PAINT_TIMEOUT_MS = 10_000;

/** Returns the X server's framebuffer file, in XWD format. The worker's desktop starts after this module loads. */
function getFramebufferPath(): string {
  return process.env.PLAINSIGHT_TEST_SCREEN!;
}

export function captureFrame() {
  return readFileSync(getFramebufferPath());
}

/**
 * Returns the byte range of the pixel row in which two frames differ most. If only their text differs, it crosses
 * the text.
 */
export function findMostDifferentRange(firstFrame: Buffer, secondFrame: Buffer) {
  const rowBytes = firstFrame.readUInt32BE(48);
  let best = { start: 0, end: 0, count: 0 };
  const pixelOffset = firstFrame.length - rowBytes * firstFrame.readUInt32BE(20);
  for (
    let row = pixelOffset + TEXT_AREA.top * rowBytes;
    row < pixelOffset + TEXT_AREA.bottom * rowBytes;
    row += rowBytes
  ) {
    const range = { start: 0, end: 0, count: 0 };
    for (let offset = row; offset < row + 4 * TEXT_AREA.right; offset++) {
      if (firstFrame[offset] === secondFrame[offset]) continue;
      range.start ||= offset;
      range.end = offset + 1;
      range.count++;
    }
    if (range.count > best.count) best = range;
  }
  if (best.count < 100)
    throw new Error(`Expected a row with 100 or more differing bytes, found ${best.count}.`);
  return best;
}

let descriptor: number | undefined;

/** Waits until the framebuffer equals `expected` from `start` to `end`. */
export async function waitUntilPainted(expected: Buffer, { start, end }: { start: number; end: number }) {
  const actual = Buffer.alloc(end - start);
  const startedAt = performance.now();
  descriptor ??= openSync(getFramebufferPath(), "r");
  for (; performance.now() - startedAt < PAINT_TIMEOUT_MS; await sleep(1)) {
    readSync(descriptor, actual, 0, actual.length, start);
    if (actual.equals(expected.subarray(start, end))) return;
  }
  throw new Error(`Bytes ${start} to ${end} of the framebuffer did not match within ${PAINT_TIMEOUT_MS} ms.`);
}
