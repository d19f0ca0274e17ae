// The pattern language of a deny or always-ask rule for a path.
import { collapseDotSegments, getParentPath, isWithin } from "../text/paths.ts";
import { matchesWildcards } from "../text/wildcards.ts";

export interface PatternScope {
  /** The project's root. A relative pattern does not match its name or that of an ancestor. */
  root?: string;
  home?: string;
  ignoresCase?: boolean;
}

/** Whether the absolute `path` is one that the pattern names, or lies below one. */
export type PathMatcher = (path: string) => boolean;

/** Returns the absolute form of `pattern`, or undefined if it matches at any depth. */
export function getAnchoredPattern(pattern: string, { root, home }: PatternScope): string | undefined {
  const text = pattern.replaceAll("\\", "/");
  if (/^(?:\/|[a-z]:\/)/i.test(text)) return collapseDotSegments(text);
  if (home && /^(?:~|\$HOME)(?:\/|$)/.test(text))
    return collapseDotSegments(home + text.replace(/^[^/]+/, ""));
  return root && /^(?:\.\/?$|\.\.(?:\/|$))/.test(text) ? collapseDotSegments(`${root}/${text}`) : undefined;
}

export function compilePathPattern(pattern: string, scope: PatternScope = {}): PathMatcher {
  const normalize = (path: string): string => {
    const text = (/\/\.{0,2}(?:\/|$)|\\/.test(path) ? collapseDotSegments(path) : path).normalize();
    return (scope.ignoresCase ? text.toLowerCase() : text).replace(/\/$/, "");
  };
  const anchored = getAnchoredPattern(pattern, scope);
  const text = normalize(
    anchored ?? `/${pattern.replaceAll("\\", "/").replace(/^(?:~|\*\*)\//, "")}`,
  ).replace(/\/\*\*$/, "");
  // `**/` also stands for no directory.
  const variants = [...new Set([text, text.replaceAll("/**/", "/")])].map(
    (variant) => `${anchored ? "" : "*"}${variant}/*`,
  );
  const isMatch = (path: string): boolean =>
    variants.some((variant) => matchesWildcards(variant, `${path}/`));
  const root = normalize(scope.root ?? "");
  if (anchored) return (path) => isMatch(normalize(path));
  // In `shop/db`, the leading names may be those of the root itself.
  const rootedVariants = [...text.matchAll(/(?<=.)\//g)].flatMap(({ index }) =>
    root.endsWith(text.slice(0, index)) ? `${root}${text.slice(index)}/*` : [],
  );
  return (writtenPath) => {
    const path = normalize(writtenPath);
    let base = root;
    while (base !== "" && !isWithin(path, base)) base = getParentPath(base);
    return (
      isMatch(path.slice(base.length)) ||
      rootedVariants.some((variant) => matchesWildcards(variant, `${path}/`))
    );
  };
}
