import type { FindingDefinitions } from "./definition.ts";

/** What the disk shows to be lost. `{detail}` names the first few files. */
export const CONSEQUENCE_FINDINGS = {
  "deletes-unrecoverable": {
    code: "unrecoverable",
    message: "Deletes {count} file{s} that git cannot restore: {detail}.",
  },
  "deletes-many-unrecoverable": {
    code: "unrecoverable",
    message: "Deletes at least {count} file{s} that git cannot restore: {detail}.",
  },
  "overwrites-unrecoverable": {
    code: "unrecoverable",
    message: "Overwrites {count} file{s} that git cannot restore: {detail}.",
  },
  "unchecked-loss": {
    code: "unrecoverable",
    message: "{operation} {subject}, and it could not be established that git can restore it.",
  },
  "discards-file-changes": {
    code: "git-discard",
    message: "Discards uncommitted changes to {count} file{s}: {detail}.",
  },
  "discards-unchecked-changes": {
    code: "git-discard",
    message: "May discard uncommitted changes: not every file could be checked.",
  },
  "unresolved-target": {
    code: "unknown-target",
    message: "{operation} {subject}, whose real location could not be established.",
  },
  "unchecked-targets": {
    code: "unknown-target",
    message: "Changes files that could not be checked within the limits.",
  },
  "deletes-exempt": {
    code: "delete",
    message: "Deletes {subject}, which is build output, temporary, or this session's own.",
  },
} as const satisfies FindingDefinitions;
