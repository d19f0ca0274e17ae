import { memoize } from "../text/memoize.ts";

export function createLazyPattern(pattern: string, flags: string): () => RegExp {
  return memoize(() => new RegExp(pattern, flags));
}
