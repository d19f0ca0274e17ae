import type { DisplayText, TextRun } from "../../app/protocol/bridge.ts";

/** Text runs that are rendered as a unit. Only a run of right-to-left letters is rendered right to left. */
export interface Word {
  runs: TextRun[];
  script: "ascii" | "rtl" | "other";
  /** The names of the joiners inside it. */
  joiners: string[];
}

const RTL_BLOCKS = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const RTL_RUN = String.raw`[${RTL_BLOCKS}&&\p{L}][[${RTL_BLOCKS}&&\p{L}]\p{M}]*`;

let scriptRunPattern: RegExp | undefined;

function isAscii(text: string): boolean {
  return !/[^\0-\x7f]/.test(text);
}

export function groupRunsIntoWords(runs: readonly TextRun[]): Word[] {
  const words: Word[] = [];
  let isJoined = false;
  for (const textRun of runs) {
    const last = words.at(-1);
    if (last && textRun.shapingCodePoint) {
      last.runs.push(textRun);
      last.joiners.push(textRun.name!);
      isJoined = true;
      continue;
    }
    for (const word of splitByScript(textRun)) {
      if (isJoined && word.script === last!.script) last!.runs.push(...word.runs);
      else words.push(word);
      isJoined = false;
    }
  }
  return words;
}

function splitByScript(textRun: TextRun): Word[] {
  const isReplacement = textRun.type !== undefined && textRun.type !== "lookalike";
  if (isReplacement || isAscii(textRun.text)) return [{ runs: [textRun], script: "ascii", joiners: [] }];
  scriptRunPattern ??= new RegExp(String.raw`(${RTL_RUN})|[\0-\x7f]+|[^\0-\x7f${RTL_BLOCKS}]+|[^]`, "gv");
  return Array.from(textRun.text.matchAll(scriptRunPattern), ([text, rtl]) => ({
    runs: [{ ...textRun, text: text as DisplayText }],
    script: rtl ? "rtl" : isAscii(text) ? "ascii" : "other",
    joiners: [],
  }));
}
