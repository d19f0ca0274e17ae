/**
 * A half-open interval of addresses. Each blob has one, as long as the space that it takes, and the blobs of one save
 * are adjacent. So a few ranges say which blobs a snapshot needs, and their union how much space several take.
 */
export type Range = [start: number, end: number];

/** Returns the union of `ranges`, in ascending order. */
export function mergeRanges(ranges: readonly Range[]): Range[] {
  const merged: Range[] = [];
  for (const [start, end] of ranges.toSorted((left, right) => left[0] - right[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else merged.push([start, end]);
  }
  return merged;
}

/** Returns the length of the union of `ranges`. */
export function measureRanges(ranges: readonly Range[]): number {
  return mergeRanges(ranges).reduce((total, [start, end]) => total + end - start, 0);
}
