import { assessScript, type ScriptAssessment } from "../assessment/script-assessment.ts";
import { createFinding } from "../findings/finding.ts";
import { redactForStorage } from "../inspect/storage.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { listShellBuiltins } from "../programs/specs/builtins.ts";
import type { CardWriter } from "./card-writer.ts";
import { addConsequences } from "./consequences.ts";

/** Assesses the request's script against the disk, and adds its consequences. It needs a workspace. */
export function assessRequestScript(
  writer: CardWriter,
  textAnalysis: TextAnalysis,
  variables: Record<string, string> = {},
): ScriptAssessment | undefined {
  const { workspace, credentialReads, pathContext } = writer;
  if (!workspace || !credentialReads || !textAnalysis.analysis?.graph) return undefined;
  let assessment: ScriptAssessment;
  try {
    assessment = assessScript(textAnalysis, {
      workspace,
      credentialReads,
      pathContext,
      variables,
      analyzeText: (text, options) => writer.analyzeText(text, options),
    });
  } catch (error) {
    writer.errors.push(redactForStorage(String((error as Error).stack ?? error)));
    writer.reportFinding(createFinding("analysis-failed"));
    return undefined;
  }
  const analyses = new Map(
    assessment.scripts.flatMap(({ steps }) =>
      steps.map(({ step, textAnalysis: other }) => [step, other] as const),
    ),
  );
  for (const operation of assessment.operations)
    addConsequences(writer, operation, analyses.get(operation.source.step!) ?? textAnalysis);
  for (const path of assessment.createdPaths) writer.createdPaths.add(path);
  writer.secrets.addStorageValues(assessment.secrets);
  return assessment;
}

/** A script's own functions and the shell's builtins would crowd the programs out of the "This will" list. */
export function omitInternalPrograms(textAnalysis: TextAnalysis): TextAnalysis {
  const { analysis } = textAnalysis;
  if (!analysis?.graph) return textAnalysis;
  const { functions } = analysis.graph;
  const builtinNames = new Set(listShellBuiltins().flatMap(({ names }) => names));
  const programs = analysis.programs.filter(
    ({ name, start, end }) => end > start && !functions.has(name) && !builtinNames.has(name),
  );
  return { ...textAnalysis, analysis: { ...analysis, programs } };
}
