import type { Span } from "./span.ts";

export const SYNTAX_ROLES = [
  "program",
  "keyword",
  "operator",
  "flag",
  "string",
  "expansion",
  "comment",
  "constant",
  "function",
  "type",
] as const;

/** The roles in Markdown prose. `markup` is a marker or delimiter, such as `#` or a backtick. */
type MarkdownRole = "markup" | "strong" | "code-span";

export type SyntaxRole = (typeof SYNTAX_ROLES)[number] | MarkdownRole;

export interface SyntaxToken extends Span {
  role: SyntaxRole;
}
