const MIB = 1024 * 1024;

export const MAX_TEXT_BYTES = 2 * MIB;
/** A request's `cwd`, names and description count towards `MAX_TEXT_BYTES` only beyond this size. */
export const LABEL_ALLOWANCE_BYTES = 8 * 1024;
/** A JSON `\uXXXX` escape encodes one byte of text as six. */
export const MAX_BODY_BYTES = 6 * MAX_TEXT_BYTES + MIB;
export const MAX_ARGUMENT_DEPTH = 64;
export const MAX_PENDING_REQUESTS = 2000;
export const MAX_PENDING_BYTES = 128 * MIB;

/** A card renders all of its questions at once. A call that exceeds one of these limits stays in the terminal. */
export const MAX_QUESTION_COUNT = 20;
export const MAX_OPTION_COUNT = 50;
export const MAX_QUESTION_TEXT_LENGTH = 32_000;

export const TOO_LARGE_MESSAGE = "A request may hold at most 2 MiB of text.";

/** The minimum time for which a request must be displayed unchanged before it can be allowed. */
export const ALLOW_DELAY_MS = 400;

/** The digest of a pinned task or file that does not exist. It is persisted. */
export const ABSENT_DIGEST = "absent";
