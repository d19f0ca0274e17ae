import type { Invocation } from "../analysis/graph/model.ts";
import { sortBySeverity } from "../findings/codes.ts";
import { createFinding, type Finding } from "../findings/finding.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { Pin } from "../protocol/request-facts.ts";
import type { Span } from "../text/span.ts";
import { applyOperations } from "./consequences/operation-findings.ts";
import type { Operation } from "./operations.ts";
import { getSourceLine, type Step } from "./scripts/definition.ts";
import { type FollowedScript, type FollowResult, followScripts } from "./scripts/follow-scripts.ts";
import { omitRoutineFindings } from "./scripts/routine-findings.ts";
import { type ScriptEnvironment, ScriptSecrets } from "./scripts/script-secrets.ts";
import { WalkContext } from "./walk-context.ts";

export interface AssessedScript {
  script: FollowedScript;
  /** Its text may be sent to a chat. */
  isShareable: boolean;
  /** The findings of each analysis name the file and line. */
  steps: { step: Step; textAnalysis: TextAnalysis }[];
}

export interface ScriptAssessment {
  /** The request's text, with the findings that the disk adds or revises. */
  textAnalysis: TextAnalysis;
  scripts: AssessedScript[];
  /** In the order in which they happen. */
  operations: Operation[];
  pins: Pin[];
  /** As the walk has left it. */
  context: WalkContext;
  /** The real paths that the request creates. */
  createdPaths: string[];
  /** The values from credential files. */
  secrets: string[];
}

/** Walks the script in `textAnalysis`, which must have a graph, and everything that it starts. */
export function assessScript(textAnalysis: TextAnalysis, environment: ScriptEnvironment): ScriptAssessment {
  const { workspace, pathContext, variables } = environment;
  const context = new WalkContext(workspace, pathContext);
  const secrets = new ScriptSecrets(textAnalysis, environment);
  const analyses = new Map<Step, TextAnalysis>();
  const { source, analysis } = textAnalysis;
  const result = followScripts(
    context,
    source.text,
    analysis!.graph!,
    new Map(Object.entries(variables)),
    (step, script) => {
      analyses.set(step, secrets.analyzeStep(step, script));
      return analyses.get(step)!.analysis?.graph;
    },
  );
  const operations = context.listOperations();
  const operationsByStep = Map.groupBy(operations, (operation) => operation.source.step);
  const listFindings = (findings: Finding[], step?: Step): Finding[] =>
    applyOperations(findings, operationsByStep.get(step) ?? [], (path) => context.formatPath(path));

  const request = omitInvocations(textAnalysis, result.replacedInvocations);
  const findings = sortBySeverity([
    ...listFindings(request.findings),
    ...(result.findings.get(undefined) ?? []),
  ]);
  // The analysis of the request has already read a script that it spells out, as in a here-document.
  const requestKeys = new Set([...request.findings, ...findings].map(getFindingKey));
  const scripts = result.scripts.map((script) => ({
    script,
    isShareable: secrets.isShareable(script),
    steps: script.steps.map((step) => {
      const stepAnalysis = analyses.get(step)!;
      const stepFindings = listFindings(stepAnalysis.findings, step).filter(
        (finding) => !script.isNewContent || !requestKeys.has(getFindingKey(finding)),
      );
      return {
        step,
        textAnalysis: completeAnalysis({ ...stepAnalysis, findings: stepFindings }, step, script, result),
      };
    }),
  }));
  return {
    textAnalysis: { ...request, findings },
    scripts,
    operations,
    pins: result.pins,
    context,
    createdPaths: context.overlay.listCreatedPaths(),
    secrets: secrets.listValues(),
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

/** Returns `textAnalysis` without the findings and effects of `invocations`, which will not run. */
function omitInvocations(textAnalysis: TextAnalysis, invocations: Invocation[]): TextAnalysis {
  if (invocations.length === 0) return textAnalysis;
  const analysis = textAnalysis.analysis!;
  const spans = invocations.flatMap((invocation) => [invocation, invocation.program, ...invocation.args]);
  const isKept = ({ start, end }: Span): boolean =>
    !spans.some((span) => span.start === start && span.end === end);
  return {
    ...textAnalysis,
    findings: textAnalysis.findings.filter(
      (finding) => isKept(finding) || !analysis.findings.includes(finding),
    ),
    analysis: {
      ...analysis,
      programs: analysis.programs.filter(isKept),
      writes: analysis.writes.filter(isKept),
      deletes: analysis.deletes.filter(isKept),
    },
  };
}
