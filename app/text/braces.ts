const BRACES = /(?<!\\)\{((?:\\.|[^\\{}])*)\}/gs;
const MAX_LENGTH = 4096;

/** Expands the lists and ranges in `patterns`, as bash does. A backslash escapes. It stops after `maxCount` words. */
export function expandBraces(patterns: string[], maxCount: number): { words: string[]; isComplete: boolean } {
  if (!patterns.some((pattern) => pattern.includes("{")))
    return { words: patterns.slice(0, maxCount), isComplete: patterns.length <= maxCount };
  const words = new Set<string>();
  const pending = patterns.toReversed();
  let isComplete = true;
  for (
    let stepCount = 0;
    pending.length > 0 && words.size < maxCount && stepCount < maxCount * 4;
    stepCount++
  ) {
    const pattern = pending.pop()!;
    isComplete &&= pattern.length <= MAX_LENGTH;
    const match = Array.from(pattern.slice(0, MAX_LENGTH).matchAll(BRACES)).find(
      ([, body]) => listAlternatives(body!, 2).length > 1,
    );
    if (!match) words.add(pattern);
    else
      for (const alternative of listAlternatives(match[1]!, maxCount + 1).toReversed())
        pending.push(
          pattern.slice(0, match.index) + alternative + pattern.slice(match.index + match[0].length),
        );
  }
  return { words: [...words], isComplete: isComplete && pending.length === 0 };
}

function listAlternatives(body: string, maxCount: number): string[] {
  const [, first, last, step] = /^(\d+|[a-z])\.\.(\d+|[a-z])(?:\.\.(\d+))?$/i.exec(body) ?? [];
  if (!first || !last) return body.split(/(?<!\\),/, maxCount);
  const isNumeric = /\d/.test(first);
  const bounds = [first, last].map((text) => (isNumeric ? Number(text) : text.charCodeAt(0)));
  const width = /^0\d/.test(first) || /^0\d/.test(last) ? Math.max(first.length, last.length) : 0;
  const increment = (Number(step) || 1) * (bounds[1]! < bounds[0]! ? -1 : 1);
  const length = Math.min(Math.floor((bounds[1]! - bounds[0]!) / increment) + 1, maxCount);
  return Array.from({ length }, (_, index) => bounds[0]! + index * increment).map((value) =>
    isNumeric ? String(value).padStart(width, "0") : String.fromCharCode(value),
  );
}
