// What the disk adds to the assessment of a request's text.
import { createFinding, type Finding } from "../findings/finding.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { RequestWorkspace } from "../workspace/disk.ts";
import type { Assessment, AssessmentFacts, NamedScript, RequestContent } from "./assessment.ts";
import { applyOperations } from "./consequences/operation-findings.ts";
import type { CredentialReads } from "./credential-reads.ts";
import { assessEdits, type UnnamedValues } from "./edits/assess-edits.ts";
import { recordLinks } from "./path-assessment.ts";
import { type AssessedScript, assessScript } from "./script-assessment.ts";
import type { TextAnalyzer } from "./text-analyzer.ts";
import { WalkContext } from "./walk-context.ts";

interface DiskEnvironment {
  analyzer: TextAnalyzer;
  credentialReads: CredentialReads;
  /** Its disk is that of `credentialReads`. */
  workspace: RequestWorkspace;
}

interface DiskAssessment
  extends
    Pick<RequestContent, "subject" | "scripts">,
    Pick<AssessmentFacts, "operations" | "pins" | "createdPaths"> {
  /** Those that belong to no text. */
  findings: Finding[];
  unnamedValues: UnnamedValues;
  /** As the walk has left it. Undefined if there was none. */
  context?: WalkContext;
}

export function assessOnDisk(textAssessment: Assessment, environment: DiskEnvironment): DiskAssessment {
  const { request, subject, unnamedValues } = textAssessment;
  const { analyzer, workspace } = environment;
  const unchanged = {
    subject,
    unnamedValues,
    scripts: [],
    operations: [],
    pins: [],
    createdPaths: [],
    findings: [],
  };
  if (subject.kind === "script")
    return { ...unchanged, ...followScript(subject.text, request.env ?? {}, environment) };

  const context = new WalkContext(workspace, analyzer.pathContext);
  // Without a working directory, the paths of an edit may denote the files of another machine.
  const edited =
    request.subject.kind === "edit" && request.cwd !== undefined
      ? assessEdits(context, analyzer, request.subject.changes, request.agent)
      : undefined;
  for (const { path } of textAssessment.arguments) if (path) recordLinks(context, path.value, path.access);
  const operations = context.listOperations();
  const findings = applyOperations([], operations, (path) => context.formatPath(path));
  return { ...unchanged, ...edited, operations, findings, context };
}

/** An exception is a danger finding, since the request must still be shown. */
function followScript(
  text: TextAnalysis,
  variables: Record<string, string>,
  environment: DiskEnvironment,
): Partial<DiskAssessment> {
  const { analyzer, credentialReads, workspace } = environment;
  if (!text.analysis?.graph) return {};
  try {
    const { textAnalysis, scripts, operations, pins, createdPaths, secrets, context } = assessScript(text, {
      workspace,
      credentialReads,
      pathContext: analyzer.pathContext,
      variables,
      analyzeText: (step, options) => analyzer.analyzeText(step, options),
    });
    analyzer.addSecrets(secrets);
    return {
      subject: { kind: "script", text: textAnalysis },
      scripts: scripts.map((script) => nameScript(script, environment)),
      operations,
      pins,
      createdPaths,
      context,
    };
  } catch (error) {
    analyzer.addError(error);
    return { findings: [createFinding("analysis-failed")] };
  }
}

function nameScript(assessed: AssessedScript, { analyzer, credentialReads }: DiskEnvironment): NamedScript {
  const { kind, name, path, displayPath, relation, caller } = assessed.script;
  const origin = relation ?? (kind === "arguments" ? undefined : caller);
  return {
    ...assessed,
    names: {
      script: analyzer.analyzeText(kind === "expansion" ? displayPath : name),
      file: kind === "expansion" || name === displayPath ? undefined : analyzer.analyzeText(displayPath),
      origin: origin && analyzer.analyzeText(origin.name),
    },
    isCredentialFile: credentialReads.isCredentialFile(path),
  };
}
