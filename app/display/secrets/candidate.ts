import type { Span } from "../../text/span.ts";

/** A span that holds a secret. */
export interface Candidate extends Span {
  /** A constant, never part of the caller's text. */
  label: string;
}
