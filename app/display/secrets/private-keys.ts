import type { Candidate } from "./candidate.ts";
import { mayBeSetting } from "./value-shapes.ts";

const MARKER = /-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----/g;
const BASE64_RUN = /\\[nr]|[A-Za-z0-9+/=]+/g;
const LINE_BEFORE = /(?:\n|\\n|-----)[ \t"'#]*$/;
const LINE_AFTER = /^[ \t"',]*(?:\r|\n|\\[nr]|-----|$)/;

/** Finds the base64 lines of each PEM private key. Any other text between its markers stays readable. */
export function findPrivateKeys(text: string): Candidate[] {
  if (!text.includes("PRIVATE KEY")) return [];
  const candidates: Candidate[] = [];
  const markers = [...text.matchAll(MARKER)];
  for (const [index, marker] of markers.entries()) {
    if (marker[1] !== "BEGIN") continue;
    const offset = marker.index + marker[0].length - "-----".length;
    const body = text.slice(offset, markers[index + 1]?.index);
    let previousEnd = -Infinity;
    for (const { 0: run, index: start } of body.matchAll(BASE64_RUN)) {
      if (run.startsWith("\\")) continue;
      const end = start + run.length;
      const isWholeLine =
        LINE_BEFORE.test(body.slice(Math.max(0, start - 40), start)) &&
        LINE_AFTER.test(body.slice(end, end + 10));
      const isLastLine = start - previousEnd < 40 && end + 40 > body.length && run.length % 4 === 0;
      const isLong = run.length >= (isWholeLine ? 16 : 60);
      if (!(isLong || isLastLine) || !/.[A-Z0-9=]/.test(run) || mayBeSetting(run)) continue;
      candidates.push({ label: "private key", start: offset + start, end: offset + end });
      if (isLong) previousEnd = end;
    }
  }
  return candidates;
}
