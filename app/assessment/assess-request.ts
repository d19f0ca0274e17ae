import { getRisk } from "../findings/codes.ts";
import { createFinding, type Finding, type FindingSource } from "../findings/finding.ts";
import { listMaskedValues } from "../inspect/text-analysis.ts";
import { DEFAULT_LANGUAGE } from "../languages/registry.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { RequestWorkspace } from "../workspace/disk.ts";
import { openWorkspace } from "../workspace/file-system.ts";
import { locateProject } from "../workspace/project.ts";
import { assessArguments } from "./arguments.ts";
import type {
  AssessedField,
  AssessedSubject,
  Assessment,
  AssessmentOptions,
  RequestContent,
} from "./assessment.ts";
import { planCopy } from "./copy-planning.ts";
import { CredentialReads } from "./credential-reads.ts";
import { assessPlan, assessQuestion } from "./dialogs.ts";
import { assessOnDisk } from "./disk-assessment.ts";
import { assessSentChange } from "./edits/sent-changes.ts";
import { assessEnvironment } from "./environment.ts";
import { findHookRisks } from "./hook-findings.ts";
import { listInvocations } from "./invocations.ts";
import { listMaskedContexts, substituteLinks } from "./linked-credentials.ts";
import { listFindings, listTexts } from "./request-content.ts";
import { hasLocalDirectory } from "./request-workspace.ts";
import { getDiskDependency } from "./script-walk.ts";
import { reviewTasks } from "./task-reviews.ts";
import { TextAnalyzer } from "./text-analyzer.ts";
import { assessWrittenPaths } from "./written-operations.ts";

export const MAX_FIELD_LENGTH = 600;

/** Without a `workspace`, it reads no disk and assesses the request's own text. */
export function assessRequest(
  request: ApprovalRequest,
  options: AssessmentOptions,
  workspace?: RequestWorkspace,
): Assessment {
  const assessment = assessText(request, options);
  return workspace ? extendAssessment(assessment, workspace) : assessment;
}

/** Returns `textAssessment` with what the disk adds. No text of the request is parsed again. */
export function extendAssessment(textAssessment: Assessment, workspace: RequestWorkspace): Assessment {
  const { request, options } = textAssessment;
  const analyzer = new TextAnalyzer(request, options);
  const credentialReads = new CredentialReads(workspace.disk);
  const { disk } = credentialReads;
  const { subject, scripts, findings, unnamedValues, context, ...facts } = assessOnDisk(textAssessment, {
    analyzer,
    credentialReads,
    workspace: { ...workspace, disk },
  });
  const directory = disk.resolvePath(workspace.cwd) ?? workspace.cwd;
  const root = openWorkspace(workspace.cwd, workspace.disk, workspace.home);
  const project = root && locateProject(root, workspace.home);
  if (credentialReads.links.size > 0) {
    const substituted = assessText(substituteLinks(request, credentialReads.links), options);
    analyzer.addSecrets(listTexts({ ...substituted, fields: {} }).flatMap(listMaskedContexts));
  }
  analyzer.addSecrets(textAssessment.secrets);
  const { staticCommands } = textAssessment.facts;
  const generalFindings = [...findings, ...textAssessment.generalFindings];
  const content = { ...textAssessment, subject, scripts, generalFindings };
  return {
    ...content,
    facts: {
      ...textAssessment.facts,
      ...facts,
      ...summarizeContent(content),
      invocations: listInvocations(content, facts.operations, context),
      project,
      staticCommands:
        staticCommands &&
        reviewTasks(staticCommands, scripts, {
          disk,
          root: project?.root ?? directory,
          operations: facts.operations,
        }),
      copyPlan: context && planCopy(context, facts.operations, content, project?.root),
      reads: workspace.disk.getReads(),
    },
    secrets: [...analyzer.secrets],
    unnamedValues,
    errors: [...textAssessment.errors, ...analyzer.errors],
    disk: { directory, digest: workspace.disk.getDigest(), textAssessment },
  };
}

function assessText(request: ApprovalRequest, options: AssessmentOptions): Assessment {
  const { kind } = request.subject;
  const analyzer = new TextAnalyzer(request, options);
  const subject = assessSubject(analyzer, request);
  const script = subject.kind === "script" ? subject.text : undefined;
  const graph = script?.analysis?.graph;
  const diskDependency = !hasLocalDirectory(request)
    ? "none"
    : kind === "tool"
      ? "reads"
      : kind === "edit"
        ? "effects"
        : getDiskDependency(graph);
  const isUnchecked = options.isUnchecked && diskDependency !== "none";
  const args = assessArguments(analyzer, request);
  const environment = assessEnvironment(
    analyzer,
    request.env,
    kind === "shell" ? script?.source.text : undefined,
  );
  const content: RequestContent = {
    subject,
    arguments: args.entries,
    environment: environment?.text,
    scripts: [],
    fields: {
      directory: assessField(analyzer, request.cwd, "directory"),
      description: assessField(
        analyzer,
        request.description,
        "description",
        script && listMaskedValues(script),
      ),
      agent: assessField(analyzer, request.agent, "agent"),
    },
    generalFindings: [
      ...args.findings,
      ...(environment?.findings ?? []),
      ...findHookRisks(request),
      ...(isUnchecked ? [createFinding("context-unavailable")] : []),
      ...(options.isScreeningIncomplete ? [createFinding("screening-incomplete")] : []),
    ],
  };
  const isDisplayedAsIs = listTexts({ ...content, fields: {} }).every(
    ({ masks, hidden }) => masks.length + hidden.length === 0,
  );
  return {
    ...content,
    request,
    options,
    facts: {
      ...summarizeContent(content),
      invocations: listInvocations(content),
      ...assessWrittenPaths(request, graph, analyzer.pathContext.home),
      staticCommands: isDisplayedAsIs ? script?.analysis?.staticCommands : undefined,
      pins: [],
      createdPaths: [],
      diskDependency,
      isUnchecked,
    },
    secrets: [...analyzer.secrets],
    unnamedValues: kind === "edit" ? "unusual" : "none",
    errors: analyzer.errors,
  };
}

function assessSubject(analyzer: TextAnalyzer, { subject }: ApprovalRequest): AssessedSubject {
  switch (subject.kind) {
    case "edit":
      return {
        kind: "changes",
        changes: subject.changes.map((change) => assessSentChange(analyzer, change)),
      };
    case "tool":
      return { kind: "tool", name: analyzer.analyzeText(subject.name) };
    case "plan":
      return { kind: "plan", ...assessPlan(analyzer, subject.text, subject.path) };
    case "question":
      return { kind: "question", questions: subject.questions.map((item) => assessQuestion(analyzer, item)) };
    default: {
      const language = subject.kind === "code" ? subject.language : DEFAULT_LANGUAGE;
      return { kind: "script", text: analyzer.analyzeText(subject.text, { language }) };
    }
  }
}

/** A short field has no row that a finding could point to, so its findings name `source`, and it gets no notes. */
function assessField(
  analyzer: TextAnalyzer,
  value: string | undefined,
  source: FindingSource,
  knownValues?: string[],
): AssessedField | undefined {
  if (!value) return undefined;
  const text = analyzer.analyzeText(value, { knownValues, isProse: source === "description" });
  if (value.length > MAX_FIELD_LENGTH) return { text, isLong: true };
  const findings = text.findings.flatMap((finding): Finding | [] =>
    finding.severity === "note" ? [] : { ...finding, source },
  );
  return { text: { ...text, findings }, isLong: false };
}

function summarizeContent(
  content: RequestContent,
): Pick<Assessment["facts"], "risk" | "findings" | "hasMasks"> {
  const { subject } = content;
  const findings = listFindings(content);
  const hasMaskedFile =
    subject.kind === "edits" && subject.edits.some(({ comparison }) => comparison?.hasMasks);
  return {
    risk: getRisk(findings),
    findings,
    hasMasks: hasMaskedFile || listTexts(content).some(({ masks }) => masks.length > 0),
  };
}
