/** Unicode's White_Space property, which Rust trims. JavaScript's `trim` differs on U+0085 and U+FEFF. */
const WHITESPACE = /[\t-\r \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;

export function trimTrailingWhitespace(text: string): string {
  let end = text.length;
  while (end > 0 && WHITESPACE.test(text[end - 1]!)) end--;
  return text.slice(0, end);
}

export function trimWhitespace(text: string): string {
  let start = 0;
  while (start < text.length && WHITESPACE.test(text[start]!)) start++;
  return trimTrailingWhitespace(text.slice(start));
}
