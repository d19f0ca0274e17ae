import type { Tree } from "@lezer/common";
import type { EffectRecorder } from "../code/effect-recorder.ts";
import { reportSyntaxError } from "../code/syntax-errors.ts";
import type { TreeNode } from "../code/tree-evaluator.ts";
import { parseSyntaxTree } from "../syntax-trees.ts";

const CODING_LINE =
  /^(?:[^\r\n]{0,500}(?:\r\n?|\n))??[ \t\f\ufeff]{0,99}#[^\r\n]{0,500}?coding[:=][ \t]*([-\w.]+)/;
/** In these encodings, ASCII bytes mean what they show. */
const TRANSPARENT_ENCODING = /^(?:utf[-_]?8(?:-sig)?|(?:us-)?ascii)$/i;

/**
 * Valid syntax that the grammar rejects, each with a replacement of the same length that it accepts. Only the
 * parser sees the result, and no replacement changes where a string or comment ends.
 */
const GRAMMAR_GAPS: [RegExp, (match: string) => string][] = [
  [/\r\n/g, () => " \n"],
  [/\\ \n/g, () => " \\\n"],
  [/^\ufeff/g, () => "\n"],
  [/\r/g, () => "\n"],
  [/\f/g, () => " "],
  [
    /(?<=\bas )(?:[([][\w, ]{1,200}[)\]]|\w{1,80}\.[\w.]{1,80})(?=[:,])/g,
    (match) => "_".repeat(match.length),
  ],
  [/\(\)(?<=(?:^|\n)[ \t]{0,80}case [\w.|(), =]{1,200})/g, () => "  "],
  [/\[\w{1,20}\](?<=(?:^|\n)[ \t]{0,80}@[\w.[\]]{1,100})/g, (match) => "_".repeat(match.length)],
  [/\byield(?=[ \t]{0,80}(?:[\n)#;]|$))/g, () => "None "],
  [/(?<=(?<![\w.])\d{1,30})\.(?![\w.])/g, () => "0"],
];

export function parsePython(text: string): Tree {
  const source = GRAMMAR_GAPS.reduce(
    (result, [pattern, replace]) => result.replaceAll(pattern, replace),
    text,
  );
  return parseSyntaxTree("python", source)!;
}

export function reportPythonErrors(errors: TreeNode[], recorder: EffectRecorder): void {
  const coding = CODING_LINE.exec(recorder.text);
  if (coding && !TRANSPARENT_ENCODING.test(coding[1]!))
    recorder.report("declares-encoding", recorder.getSpan(0, coding[0].length), coding[1]);
  if (errors[0]) reportSyntaxError(recorder, errors[0].from);
}
