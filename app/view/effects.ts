import type { Assessment } from "../assessment/assessment.ts";
import type { DisplayText } from "../display/display-text.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { redactLine } from "../display/redact.ts";
import { type TextAnalysis, formatReference } from "../inspect/text-analysis.ts";
import { listShellBuiltins } from "../programs/specs/builtins.ts";
import type { EffectSummary } from "../protocol/bridge.ts";

const MAX_NAMES = 12;
/** More than a real command starts, so that harmless programs cannot displace one from the list. */
const MAX_PROGRAMS = 100;

/** Returns the card's "This will" list. */
export function summarizeEffects(assessment: Assessment): EffectSummary[] {
  const { subject, cwd } = assessment.request;
  const textAnalyses = [
    ...(assessment.subject.kind === "script" ? [assessment.subject.text] : []),
    ...assessment.scripts.flatMap(({ steps }) =>
      steps.map((step) => omitInternalPrograms(step.textAnalysis)),
    ),
  ];
  const changes = subject.kind === "edit" ? subject.changes : [];
  const moves = changes.flatMap((change) => (change.action === "patch" && change.movedTo) || []);
  const listPaths = (isDeleted: boolean): string[] =>
    changes.filter(({ action }) => (action === "delete") === isDeleted).map(({ path }) => path);
  const formatReferences = (list: "programs" | "writes" | "deletes" | "hosts"): DisplayText[] =>
    textAnalyses.flatMap(
      (textAnalysis) =>
        textAnalysis.analysis?.[list].map((reference) => formatReference(textAnalysis, reference)) ?? [],
    );

  const formatPaths = (paths: string[]): DisplayText[] =>
    formatNames(paths.map((path) => (cwd && path.startsWith(`${cwd}/`) ? path.slice(cwd.length + 1) : path)));

  const lists: [EffectSummary["verb"], DisplayText[]][] = [
    ["Run", formatReferences("programs")],
    ["Write", [...formatReferences("writes"), ...formatPaths([...listPaths(false), ...moves])]],
    ["Delete", [...formatReferences("deletes"), ...formatPaths(listPaths(true))]],
    ["Contact", formatReferences("hosts")],
    ["Call", formatNames(subject.kind === "tool" ? [subject.name] : [])],
  ];
  return lists.flatMap(([verb, allNames]) => {
    const distinct = [...new Set(allNames)];
    const names = distinct.slice(0, verb === "Run" ? MAX_PROGRAMS : MAX_NAMES);
    return names.length > 0 ? [{ verb, names, more: distinct.length - names.length }] : [];
  });
}

function formatNames(names: string[]): DisplayText[] {
  return names.map((name) => truncateDisplayText(redactLine(name), 200));
}

/** A script's own functions and the shell's builtins would crowd the programs out of the list. */
function omitInternalPrograms(textAnalysis: TextAnalysis): TextAnalysis {
  const { analysis } = textAnalysis;
  if (!analysis?.graph) return textAnalysis;
  const { functions } = analysis.graph;
  const builtinNames = new Set(listShellBuiltins().flatMap(({ names }) => names));
  const programs = analysis.programs.filter(
    ({ name, start, end }) => end > start && !functions.has(name) && !builtinNames.has(name),
  );
  return { ...textAnalysis, analysis: { ...analysis, programs } };
}
