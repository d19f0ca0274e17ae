import { COMMAND_FINDINGS } from "./command-findings.ts";
import { CONSEQUENCE_FINDINGS } from "./consequence-findings.ts";
import { EXECUTION_FINDINGS } from "./execution-findings.ts";
import { PATH_FINDINGS } from "./path-findings.ts";
import { SCRIPT_FINDINGS } from "./script-findings.ts";
import { TEXT_FINDINGS } from "./text-findings.ts";

export const FINDING_CATALOG = {
  ...COMMAND_FINDINGS,
  ...CONSEQUENCE_FINDINGS,
  ...EXECUTION_FINDINGS,
  ...PATH_FINDINGS,
  ...SCRIPT_FINDINGS,
  ...TEXT_FINDINGS,
};

/** The internal identity of a finding. Several types can share one public code. */
export type FindingType = keyof typeof FINDING_CATALOG;
