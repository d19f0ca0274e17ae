import { DESTRUCTIVE_VERB, hasDestructiveVerb } from "./destructive-verbs.ts";
import type { RiskRule } from "./program-spec.ts";
import { GENERATES_OVER_FILES } from "./specs/scaffolding.ts";

/** The risks of a program that has no spec. */
export const UNKNOWN_PROGRAM_RISKS: readonly RiskRule[] = [GENERATES_OVER_FILES, DESTRUCTIVE_VERB];

/** The risks of an interpreter that runs a script file, which is a program without a spec. */
export const SCRIPT_FILE_RISKS: readonly RiskRule[] = [
  {
    finding: "destructive-verb",
    test: ({ name, operands: [script = "", ...operands], args }) =>
      /(?<!\bmanage)\.(?:[cm]?[jt]s|py|rb|php|pl|sh)$/.test(script) &&
      hasDestructiveVerb({ name, operands, args }),
  },
];
