import type { FindingCode } from "./codes.ts";

/**
 * Maps each finding type to its public code and its message template. A template may contain `{subject}`, `{detail}`,
 * `{operation}`, `{count}`, and `{s}` for the plural ending that goes with the count.
 */
export type FindingDefinitions = Record<string, { code: FindingCode; message: string }>;
