import type { Span } from "../../text/span.ts";
import type { SyntaxToken } from "../../text/syntax-token.ts";
import { BASH_ANALYZER } from "../bash/analyzer.ts";
import { getFileLanguage, normalizeLanguage } from "../../text/language-names.ts";
import { analyzeScript } from "../registry.ts";
import { isStackOverflow } from "../stack-overflow.ts";
import { listGrammarTokens } from "./grammar-tokens.ts";
import { hasStreamMode, listStreamTokens } from "./stream-tokens.ts";

/** Coloring takes about 2 ms for each KiB. */
const MAX_HIGHLIGHTED_LENGTH = 64 * 1024;
/** How far before an excerpt to search for a top-level statement at which parsing can start. */
const MAX_LOOKBEHIND_LENGTH = 4096;
const SHEBANG = /^#!\s*(?:\S*\/)?(?:env +(?:-S +)?)?([a-z]+)/;
const TOP_LEVEL_LINE = /\n\r?\n(?=[a-zA-Z@<])/g;

/** Returns the sorted, disjoint syntax tokens of the first `MAX_HIGHLIGHTED_LENGTH` characters of a file's `text`. */
export function highlightText(path: string, text: string): SyntaxToken[] {
  return highlightExcerpts(path, text, [{ start: 0, end: text.length }]).tokens;
}

/** Like `highlightText`, for the sorted `excerpts` of `text`. It parses at most `maxLength` characters. */
export function highlightExcerpts(
  path: string,
  text: string,
  excerpts: readonly Span[],
  maxLength = MAX_HIGHLIGHTED_LENGTH,
): { tokens: SyntaxToken[]; parsedLength: number } {
  const language = detectLanguage(path, text);
  const tokens: SyntaxToken[] = [];
  let parsedLength = 0;
  if (language === undefined) return { tokens, parsedLength };
  for (const { start, end } of extendExcerpts(text, excerpts)) {
    const length = Math.min(end - start, Math.min(maxLength, MAX_HIGHLIGHTED_LENGTH) - parsedLength);
    if (length <= 0) break;
    parsedLength += length;
    for (const token of listTokens(language, text.slice(start, start + length)))
      tokens.push({ role: token.role, start: start + token.start, end: start + token.end });
  }
  return { tokens, parsedLength };
}

function detectLanguage(path: string, text: string): string | undefined {
  const extension = /[^./\\]*$/.exec(path.slice(-32))![0].toLowerCase();
  if (hasStreamMode(extension)) return extension;
  const interpreter = SHEBANG.exec(text.slice(0, 80))?.[1];
  return getFileLanguage(path) ?? (interpreter && normalizeLanguage(interpreter));
}

/** Extends each excerpt back to a line that is unlikely to be inside a string or comment, and joins near ones. */
function extendExcerpts(text: string, excerpts: readonly Span[]): Span[] {
  const spans: Span[] = [];
  for (const { start, end } of excerpts) {
    const last = spans.at(-1);
    const searchStart = Math.max(last?.end ?? 0, start - MAX_LOOKBEHIND_LENGTH);
    const match = Array.from(text.slice(searchStart, start + 1).matchAll(TOP_LEVEL_LINE)).at(-1);
    if (last && !match && searchStart === last.end) last.end = end;
    else if (searchStart === 0) spans.push({ start: 0, end });
    else spans.push({ start: match ? searchStart + match.index + match[0].length : start, end });
  }
  return spans;
}

function listTokens(language: string, text: string): SyntaxToken[] {
  try {
    if (language === "bash") return analyzeScript(BASH_ANALYZER, text).tokens;
    if (language === "python" || language === "javascript" || language === "typescript")
      return listGrammarTokens(language, text);
    return listStreamTokens(language, text);
  } catch (error) {
    if (!isStackOverflow(error)) throw error;
    // A tokenizer can overflow the stack on deep nesting. The text is then displayed without colors.
    return [];
  }
}
