import type { MaskingRegions } from "./masking-regions.ts";
import type { Span } from "./span.ts";

/** What is known about the syntax of a text, as far as masks depend on it. */
export interface TextFormat {
  /** An unquoted value is an expression in `code`, a literal in `data`, and may be either in `unknown`. */
  kind: "code" | "data" | "unknown";
  /** Lists the contents of the text's literals, sorted and disjoint. Returns undefined for invalid syntax. */
  listLiterals?: (text: string) => Span[] | undefined;
  /** Set for a shell script. */
  shell?: {
    /** A fast test that is true for every text in which a `ProgramSpec` or another argument identifies a secret argument. */
    mayDeclareSecret: (text: string) => boolean;
    parse: (text: string) => MaskingRegions | undefined;
  };
  /** The text is the content of a credential file. */
  isCredentialFile?: boolean;
}

export const UNKNOWN_FORMAT: TextFormat = { kind: "unknown" };
