import type { Effect, ProgramSpec } from "../program-spec.ts";
import { isPrintingSedScript } from "./printing-scripts.ts";
import { acceptAnyText, NOT_IN_PLACE } from "./shared.ts";

const READS_OPERANDS: Effect = { access: "read", operands: "all" };
const EDITS_FILES: Effect[] = [
  { access: "read", operands: "after-program" },
  { access: "write", operands: "after-program", withOption: ["-i", "--in-place", "--inplace"] },
];

export const listTextFilters = (): ProgramSpec[] => [
  {
    names: ["sed"],
    acceptsAbbreviations: true,
    aliases: ["gsed"],
    valueOptions: ["-f", "-l", "--expression", "--file"],
    otherArguments: "names",
    effects: EDITS_FILES,
    behaviors: { "changes-working-tree": { test: ({ args }) => args.some(isWritingSedScript) } },
    risks: [{ finding: "sed-executes", test: ({ args }) => args.some(isExecutingSedScript) }],
    readOnly: {
      switches: ["-n", "-E", "-r", "--quiet"],
      textOptions: ["-e"],
      isSafeProgram: isPrintingSedScript,
    },
    rules: { requiresExactRule: true },
    examples: {
      "sed -i '' s/a/b/ ~/.bashrc": "start-up",
      "sed s/a/date/e a": "unknown-code",
      "sed -n 1,5p a": "read-only",
      "sed -E 's#^[[:space:]]+##; /^[a-z]/{p;q;}' a": "read-only",
    },
  },
  {
    names: ["yq"],
    valueOptions: ["-f", "--from-file"],
    effects: EDITS_FILES,
    examples: { "yq -i .a=1 ~/.hermes/config.yaml": "agent-settings", "yq .a a.yml": "none" },
  },
  {
    names: ["jq"],
    valueOptions: ["-f", "--from-file"],
    otherArguments: "names",
    effects: [{ access: "read", operands: "last" }],
    readOnly: {
      switches: [
        "-r",
        "-c",
        "-e",
        "-s",
        "-S",
        "-j",
        "-M",
        "-C",
        "--raw-output",
        "--compact-output",
        "--sort-keys",
        "--slurp",
        "-n",
        "-R",
        "-a",
        "--null-input",
        "--raw-input",
        "--exit-status",
        "--join-output",
        "--tab",
      ],
      numberOptions: ["--indent"],
      pairOptions: ["--arg", "--argjson"],
      isSafeProgram: readsOnlyItsInput,
    },
    examples: {
      "jq . credentials.json": "credentials",
      "jq -r .name package.json": "read-only",
      "jq --arg name cart '.[$name]' a.json": "read-only",
    },
  },
  {
    names: ["json.tool"],
    valueOptions: ["--indent"],
    effects: [
      { access: "read", operands: "first" },
      { access: "write", operands: "last" },
    ],
    behaviors: { "replaces-content": NOT_IN_PLACE },
    examples: { "python3 -m json.tool .claude/settings.json": "none" },
  },
  {
    names: ["tr"],
    behaviors: { decodes: { verbs: ["*n-za-m*", "* *n-za-m*"], ignoreCase: true } },
    readOnly: { switches: ["-c", "-d", "-s"], isSafeOperand: acceptAnyText },
    examples: { "tr a-z n-za-m < a | sh": "decode-and-run", "tr -d x": "read-only" },
  },
  {
    names: ["rev"],
    effects: [READS_OPERANDS],
    behaviors: { decodes: true },
    readOnly: {},
    examples: { "rev a | sh": "decode-and-run", "rev a": "read-only" },
  },
  {
    names: ["cut"],
    effects: [READS_OPERANDS],
    readOnly: { switches: ["-s", "--complement"], textOptions: ["-b", "-c", "-d", "-f"] },
    examples: { "cut -d, -f2 a.csv": "read-only" },
  },
  {
    names: ["sort"],
    acceptsAbbreviations: true,
    valueOptions: ["-S", "-T"],
    wraps: { operands: "data", scriptOptions: ["--compress-program"] },
    effects: [READS_OPERANDS, { access: "write", options: ["-o", "--output"] }],
    behaviors: { "replaces-content": NOT_IN_PLACE },
    readOnly: {
      switches: [
        "-b",
        "-d",
        "-f",
        "-g",
        "-h",
        "-n",
        "-r",
        "-s",
        "-u",
        "-V",
        "--numeric-sort",
        "--reverse",
        "--unique",
        "-z",
        "-M",
        "--version-sort",
        "--human-numeric-sort",
        "--ignore-case",
      ],
      textOptions: ["-k", "-t"],
    },
    examples: { "sort -o ~/.bashrc a": "start-up", "sort -rn -k2 a": "read-only" },
  },
  {
    names: ["uniq"],
    valueOptions: ["-f", "-s", "-w"],
    effects: [
      { access: "read", operands: "first" },
      { access: "write", operands: "last" },
    ],
    behaviors: { "replaces-content": true },
    readOnly: { switches: ["-c", "-d", "-i", "-u", "--count"], maxOperandCount: 1 },
    examples: { "uniq a ~/.bashrc": "start-up", "uniq -c a": "read-only" },
  },
  {
    names: ["column"],
    readOnly: { switches: ["-t"], textOptions: ["-s"] },
    examples: { "column -t -s , a.csv": "read-only" },
  },
];

/** Whether `script` is the `e` command, or a substitution with the `e` flag. */
function isExecutingSedScript(script: string): boolean {
  return /^[\d$,]{0,20}e(?: |$)|^s([/|#])(?:(?!\1).){0,200}\1(?:(?!\1).){0,200}\1[gip]{0,3}e[gip]{0,3}$/.test(
    script,
  );
}

/** Whether `script` has the command `w FILE`, or that flag of `s`. */
function isWritingSedScript(script: string): boolean {
  return /(?:^|[;{\n])\s{0,20}(?:[\d$,]{1,20}|\/[^/]{0,200}\/)?[wW] |^s([/|#])(?:(?!\1).){0,200}\1(?:(?!\1).){0,200}\1[gip]{0,3}w /.test(
    script,
  );
}

/** These jq builtins read the environment or other files. */
function readsOnlyItsInput(filter: string): boolean {
  return !/\b(?:env|ENV|import|include|modulemeta|get_search_list)\b/.test(filter);
}
