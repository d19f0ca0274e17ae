/** Linux's maximum size of one argument (`MAX_ARG_STRLEN`), and so of a `bash -c` script. */
const MAX_BYTES = 128 * 1024;
const MAX_OPEN_EXPANSIONS = 100;
const MAX_HERE_DOCUMENTS_PER_LINE = 1000;

export function isTooLong(text: string): boolean {
  if (text.length * 3 <= MAX_BYTES) return false;
  let byteCount = 0;
  for (const character of text) {
    const codePoint = character.codePointAt(0)!;
    byteCount += codePoint < 0x80 ? 1 : codePoint < 0x800 ? 2 : codePoint < 0x10000 ? 3 : 4;
    if (byteCount > MAX_BYTES) return true;
  }
  return false;
}

/**
 * Whether parsing `text` could take quadratic time. The parser rescans the remaining text for each open expansion,
 * and its here-document list for each new one on a line. The counts ignore quoting; the limits are far above those
 * of real scripts.
 */
export function wouldStallParser(text: string): boolean {
  if (text.length < 2 * MAX_OPEN_EXPANSIONS) return false;
  let openExpansionCount = 0;
  let hereDocumentCount = 0;
  for (const token of text.match(/[$<>]\(|\$\{|<<|[)}\n]/g) ?? []) {
    if (token === "\n") hereDocumentCount = 0;
    else if (token === "<<") hereDocumentCount++;
    else
      openExpansionCount = token.length === 2 ? openExpansionCount + 1 : Math.max(0, openExpansionCount - 1);
    if (openExpansionCount > MAX_OPEN_EXPANSIONS || hereDocumentCount > MAX_HERE_DOCUMENTS_PER_LINE)
      return true;
  }
  return false;
}
