/** A range of UTF-16 offsets into a text. `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export function compareByStart(a: Span, b: Span): number {
  return a.start - b.start;
}

/** Returns the index of the first of the sorted, disjoint `spans` that ends after `offset`. */
export function findFirstEndingAfter(spans: readonly Span[], offset: number): number {
  let low = 0;
  let high = spans.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (spans[middle]!.end > offset) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Whether `span` overlaps one of the sorted, disjoint `spans`. */
export function overlapsAny(spans: readonly Span[], span: Span): boolean {
  return (spans[findFirstEndingAfter(spans, span.start)]?.start ?? Infinity) < span.end;
}

/** Returns sorted, disjoint spans that cover the same offsets as `spans`. An empty span is kept. */
export function mergeSpans(spans: readonly Span[]): Span[] {
  const merged: Span[] = [];
  for (const { start, end } of spans.toSorted(compareByStart)) {
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

/** Like `mergeSpans`, without the empty spans. */
export function mergeNonEmptySpans(spans: readonly Span[]): Span[] {
  return mergeSpans(spans.filter(({ start, end }) => start < end));
}

/** Returns `items` sorted by `start`, keeping the first of those that share a span and a key. */
export function deduplicateSpans<Item extends Span>(
  items: readonly Item[],
  getKey: (item: Item) => string,
): Item[] {
  const unique = new Map<string, Item>();
  for (const item of items) {
    const key = `${item.start} ${item.end} ${getKey(item)}`;
    if (!unique.has(key)) unique.set(key, item);
  }
  return [...unique.values()].sort(compareByStart);
}

/** Returns the parts of `span` that the sorted, disjoint `spans` cover. */
export function intersectSpan({ start, end }: Span, spans: readonly Span[]): Span[] {
  const parts: Span[] = [];
  let index = findFirstEndingAfter(spans, start);
  for (let other = spans[index]; other && other.start < end; other = spans[++index])
    parts.push({ start: Math.max(other.start, start), end: Math.min(other.end, end) });
  return parts;
}

/** Returns the non-empty parts of `span` that the sorted, disjoint `spans` do not cover. */
export function subtractSpans(span: Span, spans: readonly Span[]): Span[] {
  const parts: Span[] = [];
  let { start } = span;
  for (const covered of [...intersectSpan(span, spans), { start: span.end, end: span.end }]) {
    if (start < covered.start) parts.push({ start, end: covered.start });
    start = covered.end;
  }
  return parts;
}
