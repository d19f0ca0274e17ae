import type { EffectRecorder } from "./effect-recorder.ts";

/** Names that start programs, delete files or evaluate code in Python, JavaScript or PowerShell. */
const DANGEROUS_NAME =
  /\b(?:rmtree|os\.(?:system|popen|remove|unlink|exec\w{1,4})|subprocess\.\w+|(?:rm|rmdir|unlink|exec|execFile|spawn)Sync|rimraf|Remove-Item|Format-Volume|Invoke-Expression|iex)\b|(?<![.\w])(?:eval|exec)(?=\s{0,9}\()/i;

/** Reports the first dangerous name between `from` and `to`, where the parser may have lost a call. */
export function scanDangerousNames(recorder: EffectRecorder, from = 0, to = recorder.text.length): void {
  const match = DANGEROUS_NAME.exec(recorder.text.slice(from, to));
  if (match)
    recorder.report(
      "unparsed-dangerous-name",
      recorder.getSpan(from + match.index, from + match.index + match[0].length),
      match[0],
    );
}

/** Returns the bounds of the line at `offset`, within a fixed distance. */
export function getLineBounds(text: string, offset: number): [from: number, to: number] {
  const windowStart = Math.max(0, offset - 200);
  const lineLength = text.slice(offset, offset + 200).search(/\n|$/);
  return [windowStart + text.slice(windowStart, offset).lastIndexOf("\n") + 1, offset + lineLength];
}

/** Reports a syntax error at `offset`, and scans the whole text, which may have been misread. */
export function reportSyntaxError(recorder: EffectRecorder, offset: number): void {
  recorder.reportSyntaxError(...getLineBounds(recorder.text, offset));
  scanDangerousNames(recorder);
}
