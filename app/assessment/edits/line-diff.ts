import { diffArrays } from "diff";

export interface DiffLine {
  style: "added" | "removed" | "context" | "hunk";
  /** With its line break, if it has one. */
  text: string;
}

export type IndexPair = [oldIndex: number, newIndex: number];

/** After this, a linear algorithm takes over. Its diff is correct, but may not be the shortest. */
export const DIFF_TIMEOUT_MS = 200;
const GREEDY_WINDOW_SIZE = 64;

/** Splits `text` after each line feed. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** Returns every line of both texts in order. Within a change, the removed lines precede the added ones. */
export function compareLines(
  oldLines: string[],
  newLines: string[],
  timeoutMs = DIFF_TIMEOUT_MS,
): DiffLine[] {
  const lines: DiffLine[] = [];
  let oldIndex = 0;
  let newIndex = 0;
  const pushChanges = (oldEnd: number, newEnd: number): void => {
    while (oldIndex < oldEnd) lines.push({ style: "removed", text: oldLines[oldIndex++]! });
    while (newIndex < newEnd) lines.push({ style: "added", text: newLines[newIndex++]! });
  };
  for (const [oldMatch, newMatch] of findCommonItems(oldLines, newLines, timeoutMs)) {
    pushChanges(oldMatch, newMatch);
    lines.push({ style: "context", text: newLines[newIndex++]! });
    oldIndex++;
  }
  pushChanges(oldLines.length, newLines.length);
  return lines;
}

/** Returns the index pairs of a common subsequence, which is a longest one unless `timeoutMs` is exceeded. */
export function findCommonItems(oldItems: string[], newItems: string[], timeoutMs: number): IndexPair[] {
  const pairs: IndexPair[] = [];
  let start = 0;
  let oldEnd = oldItems.length;
  let newEnd = newItems.length;
  for (; start < oldEnd && start < newEnd && oldItems[start] === newItems[start]; start++)
    pairs.push([start, start]);
  for (; start < oldEnd && start < newEnd && oldItems[oldEnd - 1] === newItems[newEnd - 1]; oldEnd--)
    newEnd--;

  // Myers' algorithm is quadratic in the number of differences, and an item that one side lacks cannot match.
  const oldIndexes = listSharedIndexes(oldItems, start, oldEnd, new Set(newItems.slice(start, newEnd)));
  const newIndexes = listSharedIndexes(newItems, start, newEnd, new Set(oldItems.slice(start, oldEnd)));
  const oldShared = oldIndexes.map((index) => oldItems[index]!);
  const newShared = newIndexes.map((index) => newItems[index]!);
  const sharedPairs = matchOptimally(oldShared, newShared, timeoutMs) ?? matchGreedily(oldShared, newShared);
  for (const [oldIndex, newIndex] of sharedPairs) pairs.push([oldIndexes[oldIndex]!, newIndexes[newIndex]!]);
  while (oldEnd < oldItems.length) pairs.push([oldEnd++, newEnd++]);
  return pairs;
}

function listSharedIndexes(items: string[], start: number, end: number, otherItems: Set<string>): number[] {
  const indexes: number[] = [];
  for (let index = start; index < end; index++) if (otherItems.has(items[index]!)) indexes.push(index);
  return indexes;
}

function matchOptimally(oldItems: string[], newItems: string[], timeoutMs: number): IndexPair[] | undefined {
  const parts = timeoutMs > 0 ? diffArrays(oldItems, newItems, { timeout: timeoutMs }) : undefined;
  if (!parts) return undefined;
  const pairs: IndexPair[] = [];
  let oldIndex = 0;
  let newIndex = 0;
  for (const { added, removed, count } of parts) {
    if (!added && !removed)
      for (let offset = 0; offset < count; offset++) pairs.push([oldIndex + offset, newIndex + offset]);
    if (!added) oldIndex += count;
    if (!removed) newIndex += count;
  }
  return pairs;
}

/** Takes the nearest match within `GREEDY_WINDOW_SIZE` items at each step, which is linear in the item count. */
function matchGreedily(oldItems: string[], newItems: string[]): IndexPair[] {
  const pairs: IndexPair[] = [];
  const findNearestMatch = (oldStart: number, newStart: number): IndexPair | undefined => {
    for (let distance = 0; distance < GREEDY_WINDOW_SIZE; distance++)
      for (let offset = 0; offset <= distance && oldStart + offset < oldItems.length; offset++)
        if (oldItems[oldStart + offset] === newItems[newStart + distance - offset])
          return [oldStart + offset, newStart + distance - offset];
    return undefined;
  };
  for (let oldIndex = 0, newIndex = 0; oldIndex < oldItems.length && newIndex < newItems.length;) {
    const match = findNearestMatch(oldIndex, newIndex);
    if (match) pairs.push(match);
    oldIndex = match ? match[0] + 1 : oldIndex + GREEDY_WINDOW_SIZE / 2;
    newIndex = match ? match[1] + 1 : newIndex + GREEDY_WINDOW_SIZE / 2;
  }
  return pairs;
}
