import { findLineEnd, matchAt } from "../../text/scanning.ts";
import type { Span } from "../../text/span.ts";

const OPENING = /(?:[rbufEN@$]|br|rb)?(\\{0,3}(?:"""|'''|["'`]))|r(#{1,8})"|(\$\w{0,16}\$)|<!\[CDATA\[/y;
/** An unterminated quote must not mask the rest of a file. */
const MAX_MULTILINE_LENGTH = 8192;

/**
 * Returns the contents of the quoted value at `offset`, in a language that is not known. Where the quoting rules
 * of two languages disagree about its end, the later end is returned.
 */
export function readQuotedValue(text: string, offset: number): Span | undefined {
  const opening = matchAt(OPENING, text, offset);
  if (!opening) return undefined;
  const start = offset + opening[0].length;
  const quote = opening[1] ?? opening[3] ?? (opening[2] ? `"${opening[2]}` : "]]>");
  const end = findValueEnd(text, start, quote);
  if (end !== undefined) return { start, end };
  // Without a match, three quotes are an opening quote and a doubled one, as in SQL.
  const singleEnd = /^(?:'''|""")$/.test(quote) ? findValueEnd(text, start - 2, quote[0]!) : undefined;
  if (singleEnd !== undefined) return { start: start - 2, end: singleEnd };
  return opening[3] ? undefined : { start, end: findLineEnd(text, start) };
}

function findValueEnd(text: string, start: number, quote: string): number | undefined {
  const ends = [false, true].flatMap((hasEscapes) => findClosingQuote(text, start, quote, hasEscapes) ?? []);
  if (ends.length < 2) return ends[0];
  const nearerEnd = Math.min(...ends);
  const fartherEnd = Math.max(...ends);
  // If only one reading reaches a later line, that reading is wrong.
  return quote.length === 1 && text.slice(nearerEnd, fartherEnd).includes("\n") ? nearerEnd : fartherEnd;
}

function findClosingQuote(
  text: string,
  start: number,
  quote: string,
  hasEscapes: boolean,
): number | undefined {
  let isOnFirstLine = true;
  for (let index = start; index < text.length; index++) {
    isOnFirstLine &&= text[index] !== "\n";
    if (!isOnFirstLine && index - start > MAX_MULTILINE_LENGTH) return undefined;
    if (text.startsWith(quote, index)) {
      // A doubled quote, or one of the shell's ways to quote a quote, continues the value.
      const continuation = /^(?:''|""|'\\''|'"'"')/.exec(text.slice(index, index + 5))?.[0];
      if (continuation && quote.length === 1) index += continuation.length - 1;
      else if (!/\w/.test(text[index + quote.length] ?? "")) return index;
    } else if (hasEscapes && text[index] === "\\") index++;
  }
  return undefined;
}
