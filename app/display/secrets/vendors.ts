import { memoize } from "../../text/memoize.ts";
import { matchAt, skipPattern } from "../../text/scanning.ts";
import type { Candidate } from "./candidate.ts";
import { URL_SAFE, VENDOR_SHAPES } from "./vendor-shapes.ts";

/** Every vendor token has a run of this many characters. Most commands have few, so shapes are tried only there. */
const MIN_RUN_LENGTH = 13;
const IS_RUN_CHARACTER = Uint8Array.from({ length: 128 }, (_, code) =>
  Number(/[\w+-]/.test(String.fromCharCode(code))),
);
const TOKEN_CHARACTER = /[\w.~|%+/=@:-]/;
const REST_OF_TOKEN = new RegExp(`${TOKEN_CHARACTER.source}*`, "y");

const getPatterns = memoize(() => ({
  // A token starts a word, or follows `\n` or `%3D` inside one.
  anyPrefix: new RegExp(
    String.raw`(?<![A-Za-z0-9](?<!\\[nrt]|%[0-9A-F]{2}))(?:${VENDOR_SHAPES.map(({ prefix }) => prefix).join("|")})`,
    "g",
  ),
  shapes: VENDOR_SHAPES.map((shape) => ({
    ...shape,
    prefix: new RegExp(shape.prefix, "y"),
    body: new RegExp(`${shape.body ?? URL_SAFE}*`, "y"),
  })),
}));

/** Finds the tokens that have a vendor's shape. Without `includesPaths`, one that is part of a path or host is omitted. */
export function findVendorTokens(text: string, includesPaths: boolean): Candidate[] {
  const candidates: Candidate[] = [];
  for (let runStart, end = 0; (runStart = findLongRun(text, end)) >= 0;) {
    let base = runStart;
    while (base > 0 && TOKEN_CHARACTER.test(text[base]!)) base--;
    end = skipPattern(REST_OF_TOKEN, text, runStart);
    for (const token of findInRun(text.slice(base, end))) {
      const candidate = { label: token.label, start: base + token.start, end: base + token.end };
      if (includesPaths || token.keepsPrefix || !isInHostOrPath(text, candidate)) candidates.push(candidate);
    }
  }
  return candidates;
}

/** Returns the start of the next long run, or -1. Testing each window backwards skips most of the text. */
function findLongRun(text: string, offset: number): number {
  for (let start = offset; start + MIN_RUN_LENGTH <= text.length;) {
    let index = start + MIN_RUN_LENGTH - 1;
    while (index >= start && IS_RUN_CHARACTER[Math.min(text.charCodeAt(index), 127)]) index--;
    if (index < start) return start;
    start = index + 1;
  }
  return -1;
}

function* findInRun(run: string): Generator<Candidate & { keepsPrefix?: boolean }> {
  const { anyPrefix, shapes } = getPatterns();
  for (let match, offset = 0; (match = matchAt(anyPrefix, run, offset));) {
    const { index } = match;
    offset = index + 1;
    for (const { label, prefix, body, minLength, keepsPrefix } of shapes) {
      const bodyStart = skipPattern(prefix, run, index);
      const end = bodyStart > index ? skipPattern(body, run, bodyStart) : index;
      if (end === index || end - bodyStart < minLength) continue;
      yield { label, start: keepsPrefix ? bodyStart : index, end, keepsPrefix };
      offset = end;
      break;
    }
  }
}

function isInHostOrPath(text: string, { start, end }: Candidate): boolean {
  const after = text.slice(end, end + 80);
  if (/^(?::[^\s/@]*)?@/.test(after)) return false;
  const endsWithFileOrDomain = /\.(?:[a-z]{2,4}|example|invalid)$/.test(text.slice(start, end));
  return text[start - 1] === "/" || endsWithFileOrDomain || /^(?:\/|\.[a-z]|\()/i.test(after);
}
