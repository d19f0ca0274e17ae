/** V8 reports an exhausted stack as a `RangeError`, or as a `SyntaxError` while it compiles a regular expression. */
export function isStackOverflow(error: unknown): boolean {
  return error instanceof Error && /call stack size exceeded|Stack overflow$/.test(error.message);
}
