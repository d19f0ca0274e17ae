import type { Step } from "../assessment/scripts/definition.ts";
import {
  type FollowedScript,
  type FollowResult,
  followScripts,
  type StepAnalyzer,
} from "../assessment/scripts/follow-scripts.ts";
import { mayFollowScripts } from "../assessment/scripts/launches.ts";
import { omitRoutineFindings } from "../assessment/scripts/routine-findings.ts";
import { findDisplayMasks } from "../display/secrets/masks.ts";
import { MIN_REPEATED_LENGTH } from "../display/secrets/repeats.ts";
import { sortBySeverity } from "../findings/codes.ts";
import { createFinding, type Finding } from "../findings/finding.ts";
import { redactForStorage } from "../inspect/storage.ts";
import { listMaskedValues, type TextAnalysis } from "../inspect/text-analysis.ts";
import { getFileFormat } from "../languages/formats/formats.ts";
import { listShellBuiltins } from "../programs/specs/builtins.ts";
import type { Pin } from "../protocol/request-facts.ts";
import { mergeNonEmptySpans, overlapsAny } from "../text/span.ts";
import type { CardWriter } from "./card-writer.ts";
import { addConsequences } from "./consequences.ts";
import { collectWords } from "./credential-reads.ts";
import { isProjectFile } from "./project-files.ts";
import { buildScriptPins } from "./script-pins.ts";
import { getSourceLine, writeScriptRows } from "./script-rows.ts";

export interface FollowedScripts {
  pins: Pin[];
  /** For the "This will" list. */
  textAnalyses: TextAnalysis[];
}

const MAX_KNOWN_VALUES = 64;

/** Follows the request `requestAnalysis` into what it starts, and writes that to the card. It needs a workspace. */
export function writeFollowedScripts(
  writer: CardWriter,
  requestAnalysis: TextAnalysis,
): FollowedScripts | undefined {
  const { workspace, credentialReads } = writer;
  const { analysis, source } = requestAnalysis;
  if (!workspace || !credentialReads || !analysis?.graph || !mayFollowScripts(analysis)) return undefined;
  const analyses = new Map<Step, TextAnalysis>();
  // A secret may reach a script as an argument, or through a variable, without the name that identifies it.
  const knownValues = new Set(listMaskedValues(requestAnalysis));
  const scannedSources = new Set<string>();
  const analyzeStep: StepAnalyzer = (step, { cwd, path, shellState, variableSources = [] }) => {
    for (const text of variableSources.filter((candidate) => !scannedSources.has(candidate))) {
      scannedSources.add(text);
      for (const value of listSecretValues(text, path)) knownValues.add(value);
    }
    const options = {
      language: step.language,
      isFollowed: true,
      pathContext: { ...writer.pathContext, cwd, shellState },
      knownValues: [...new Set([...knownValues, ...credentialReads.listSecretValues()])]
        .filter((value) => value.length >= MIN_REPEATED_LENGTH && step.text.includes(value))
        .slice(0, MAX_KNOWN_VALUES),
    };
    let textAnalysis = writer.analyzeText(step.text, options);
    for (const value of listMaskedValues(textAnalysis)) knownValues.add(value);
    const dataValues = credentialReads.isCredentialFile(path) ? listDataValues(textAnalysis) : [];
    if (dataValues.length > 0)
      textAnalysis = writer.analyzeText(step.text, {
        ...options,
        knownValues: [...options.knownValues, ...dataValues],
      });
    analyses.set(step, textAnalysis);
    return textAnalysis.analysis;
  };

  let result: FollowResult;
  try {
    result = followScripts(source.text, analysis.graph, workspace, analyzeStep);
  } catch (error) {
    writer.errors.push(redactForStorage(String((error as Error).stack ?? error)));
    writer.reportFinding(createFinding("analysis-failed"));
    return undefined;
  }
  for (const finding of result.findings.get(undefined) ?? []) writer.reportFinding(finding, requestAnalysis);
  const requestKeys = new Set(requestAnalysis.findings.map(getFindingKey));
  for (const script of result.scripts)
    for (const step of script.steps) {
      const textAnalysis = analyses.get(step)!;
      addConsequences(writer, textAnalysis, script.cwd, script);
      // The analysis of the request has already read a script that it spells out, as in a here-document.
      if (script.isNewContent)
        textAnalysis.findings = textAnalysis.findings.filter(
          (finding) => !requestKeys.has(getFindingKey(finding)),
        );
    }
  const requestWords = collectWords(`${source.text} ${workspace.cwd}`);
  const isShareable = ({ kind, path, steps, isNewContent }: FollowedScript): boolean => {
    const text = steps.map((step) => step.text).join("\n");
    // New content may be a copy of any file.
    if (isNewContent) return [...collectWords(text)].every((word) => requestWords.has(word));
    return (
      kind !== "file" && isProjectFile(workspace, path) && !credentialReads.mayHoldValues(text, requestWords)
    );
  };
  writer.secrets.addStorageValues([
    ...credentialReads.listSecretValues(),
    ...credentialReads.listPrivateValues(requestWords),
  ]);
  const scripts = result.scripts.map((script) => ({
    script,
    isShareable: isShareable(script),
    steps: script.steps.map((step) => ({
      step,
      textAnalysis: completeAnalysis(analyses.get(step)!, step, script, result),
    })),
  }));
  writeScriptRows(writer, scripts);
  return {
    pins: buildScriptPins(result, workspace),
    textAnalyses: scripts.flatMap(({ steps }) =>
      steps.map(({ textAnalysis }) => omitInternalPrograms(textAnalysis)),
    ),
  };
}

function getFindingKey({ type, subject, detail, operation }: Finding): string {
  return JSON.stringify([type, subject, detail, operation]);
}

/** Gives `textAnalysis` its final findings, each with its file and line. */
function completeAnalysis(
  textAnalysis: TextAnalysis,
  step: Step,
  script: FollowedScript,
  { scripts, findings }: FollowResult,
): TextAnalysis {
  const { displayPath, name } = script;
  const forwardsArguments = scripts.some(({ kind, caller }) => kind === "arguments" && caller === script);
  const ownFindings = textAnalysis.findings.flatMap((finding) => {
    if (finding.type === "not-analysed")
      return createFinding("script-other-language", { subject: name, detail: step.language });
    return forwardsArguments && finding.type === "unknown-program" && /^\$\{?[@*]/.test(finding.subject ?? "")
      ? []
      : finding;
  });
  const allFindings = [
    ...omitRoutineFindings(ownFindings, script, step.text, textAnalysis.analysis?.graph),
    ...(findings.get(step) ?? []),
  ];
  return {
    ...textAnalysis,
    findings: sortBySeverity(allFindings).map((finding) => {
      if (finding.type === "script-other-language") return finding;
      const line = finding.end > finding.start ? getSourceLine(step, finding.start) : undefined;
      return { ...finding, source: { path: displayPath, line } };
    }),
  };
}

/** Lists the assigned values that the storage level takes for secrets, unless they may be run or name a target. */
function listDataValues({ analysis, getStorageMasks }: TextAnalysis): string[] {
  if (!analysis?.graph || !analysis.isParsed) return [];
  const executableSpans = mergeNonEmptySpans(analysis.executableSpans);
  return analysis.graph.assignments
    .map(({ value }) => value)
    .filter(
      (value) =>
        value.isStatic && overlapsAny(getStorageMasks(), value) && !overlapsAny(executableSpans, value),
    )
    .map(({ text }) => text)
    .filter((text) => text.length >= MIN_REPEATED_LENGTH)
    .slice(0, MAX_KNOWN_VALUES);
}

function listSecretValues(text: string, path: string): string[] {
  return findDisplayMasks(text, [], { format: getFileFormat(path, "whole") })
    .map(({ start, end }) => text.slice(start, end))
    .filter((value) => value.length >= MIN_REPEATED_LENGTH);
}

/** A script's own functions and the shell's builtins would crowd the programs out of the "This will" list. */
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
