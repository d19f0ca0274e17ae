/** Matches a character of a right-to-left block, which a terminal or a chat may reorder. */
export const RIGHT_TO_LEFT_PATTERN =
  /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]/u;
