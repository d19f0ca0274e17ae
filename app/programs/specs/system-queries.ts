import type { ProgramSpec } from "../program-spec.ts";
import { acceptAnyText, rejectAnyText } from "./shared.ts";

/** The columns of `ps` that hold neither arguments nor environment variables, where secrets may be. */
const PROCESS_COLUMNS =
  /^(?:(?:pid|ppid|pgid|user|stat|state|etime|time|lstart|rss|vsz|comm|[p%]cpu|[p%]mem)(?:,|=?$))+$/;

/** Programs that report on the machine, or only wait or count. */
export const listSystemQueries = (): ProgramSpec[] => [
  {
    names: ["sleep", "seq"],
    readOnly: { isSafeOperand: (text) => /^\d{1,6}(?:\.\d+)?[sm]?$/.test(text) },
    examples: { "sleep 0.5": "read-only", "seq 1 10": "read-only" },
  },
  {
    names: ["hostname", "nproc", "uptime", "arch", "sw_vers"],
    readOnly: { isSafeOperand: rejectAnyText },
    examples: { hostname: "read-only" },
  },
  {
    names: ["id"],
    readOnly: { switches: ["-u", "-g", "-G", "-n"], isSafeOperand: rejectAnyText },
    examples: { "id -un": "read-only" },
  },
  {
    names: ["df"],
    otherArguments: "names",
    readOnly: { switches: ["-h", "-H", "-k", "-m", "-i", "-P"], printsOnlyMetadata: true },
    examples: { "df -h .": "read-only" },
  },
  {
    names: ["ps"],
    readOnly: {
      switches: ["-A"],
      patternOptions: { "-o": PROCESS_COLUMNS, "-p": /^\d[\d,]*$/ },
      requiredOptions: ["-o"],
      isSafeOperand: rejectAnyText,
    },
    examples: { "ps -o pid,etime,comm -p 12,34": "read-only", "ps aux": "none" },
  },
  {
    names: ["pgrep"],
    readOnly: { switches: ["-f", "-x", "-n", "-o"], isSafeOperand: acceptAnyText },
    examples: { "pgrep -f vite": "read-only" },
  },
];
