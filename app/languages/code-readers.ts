import type { Scope } from "../analysis/graph/data-flow-graph.ts";
import type { ShellWord } from "../analysis/graph/model.ts";
import { readCmd } from "./cmd/reader.ts";
import { type AnalyzedLanguage, getAnalyzedLanguage } from "../text/language-names.ts";
import { readJavaScript } from "./javascript/reader.ts";
import { readPowerShell } from "./powershell/reader.ts";
import { readPython } from "./python/reader.ts";
import { readSql } from "./sql/reader.ts";
import { MAX_PARSED_LENGTH } from "./syntax-trees.ts";
import { EffectRecorder } from "./code/effect-recorder.ts";
import { scanDangerousNames } from "./code/syntax-errors.ts";

const READERS: Record<AnalyzedLanguage, (recorder: EffectRecorder, isFragment: boolean) => void> = {
  python: readPython,
  javascript: readJavaScript,
  typescript: readJavaScript,
  powershell: readPowerShell,
  cmd: readCmd,
  sql: readSql,
};

/** The fixed cost of starting a reader, in characters. */
const READER_COST = 8;

/** Adds the effects of `code` to the graph. With `isFragment`, the text may be incomplete or not code at all. */
export function walkCode(languageName: string, code: ShellWord, scope: Scope, isFragment = false): void {
  const language = getAnalyzedLanguage(languageName);
  const { graph } = scope;
  if (!language || !graph.consumeBudget(code.text.length + READER_COST, scope.depth + 1, code)) return;
  const recorder = new EffectRecorder(language, code, scope);
  if (code.text.length > MAX_PARSED_LENGTH) {
    graph.code.isParsed = false;
    recorder.report("code-too-long", code);
    return scanDangerousNames(recorder);
  }
  const { directoryChange } = graph;
  const executionCount = graph.executions.length;
  graph.flow.recordBlock("conditional", () => READERS[language](recorder, isFragment));
  graph.code.runsUnknownCode ||= graph.executions
    .slice(executionCount)
    .some(
      ({ via, complete, texts }) => via !== "file" && (!complete || texts.some(({ isStatic }) => !isStatic)),
    );
  graph.directoryChange = directoryChange;
  if (isFragment) return;
  recorder.flushTokens();
  for (const fragment of code.fragments)
    if (fragment.kind === "expansion") graph.recordToken?.(fragment, "expansion");
}
