import { getAgentName } from "../agents/manifests.ts";
import { getDiskDependency } from "../assessment/script-walk.ts";
import type { ScriptAssessment } from "../assessment/script-assessment.ts";
import type { PathContext } from "../analysis/paths/path-normalization.ts";
import { type DisplayText, formatDisplayText, toDisplayText } from "../display/display-text.ts";
import { SOURCE_LABELS } from "../display/format-finding.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { applyReplacements, overlayReplacements } from "../display/replacements.ts";
import { escapeLineBreaks } from "../display/sanitize.ts";
import { getRisk } from "../findings/codes.ts";
import type { FindingSource } from "../findings/finding.ts";
import { listMaskedValues, type TextAnalysis } from "../inspect/text-analysis.ts";
import type { ScriptAnalysis, StaticCommand } from "../languages/analyzer.ts";
import { DEFAULT_LANGUAGE } from "../languages/registry.ts";
import type { Card, RequestSummary, TextRun } from "../protocol/bridge.ts";
import type { RequestFacts } from "../protocol/request-facts.ts";
import type { ApprovalRequest, Subject } from "../protocol/request.ts";
import type { RequestWorkspace } from "../workspace/disk.ts";
import { writeArguments } from "./arguments.ts";
import type { CardWriter } from "./card-writer.ts";
import { buildQuestionViews, getDialogHeadline, writePlan } from "./dialogs.ts";
import type { BareValues } from "./edits/bare-values.ts";
import { describeChanges } from "./edits/headline.ts";
import { writeEdits } from "./edits/write-edits.ts";
import { summarizeEffects } from "./effects.ts";
import { writeEnvironment } from "./environment.ts";
import { assessRequestScript, omitInternalPrograms } from "./followed-scripts.ts";
import { writeScriptRows } from "./script-rows.ts";
import { findHookRisks } from "./hook-findings.ts";
import { formatDirectoryName, formatLabel, skipLeadingCd } from "./labels.ts";
import { substituteLinks, ValueCollector } from "./linked-credentials.ts";
import { ProseWriter } from "./prose-writer.ts";
import { collectRequestFacts } from "./request-facts.ts";
import type { PackedBlock } from "./row-buffer.ts";
import type { SharedText } from "./shared-transcript.ts";

/** A request as every front end displays it. */
export interface RequestView {
  summary: RequestSummary;
  card: Card;
  laterBlocks: PackedBlock[];
  foldedBlocks: PackedBlock[];
  facts: RequestFacts;
  /** Raw: the real paths that the request creates. */
  createdPaths: string[];
  /** What the disk can add: nothing, only the targets of links among the files that are read, or more. */
  diskDependency: "none" | "reads" | "effects";
  /** Set if the view includes the disk. It changes whenever the card, or a file that the card rests on, does. */
  contextDigest?: string;
  /** The disk could not be read, so no allow rule applies. */
  isUnchecked?: boolean;
  directory: DisplayText;
  /** The flat text at the storage level, for history. */
  transcript: DisplayText;
  /** Which replacements in `transcript` and `sharedText` must also be masked before they are stored or sent. */
  bareValues: BareValues;
  sharedText: SharedText;
  /** Raw, for rule matching. Set only where the display is the text itself: nothing masked, nothing hidden. */
  staticCommands?: StaticCommand[];
  /** Raw: the values that the storage level masks, so that a reason that quotes one is masked too. */
  secrets: string[];
  /** The exceptions that analyzers threw, for the log. */
  errors: DisplayText[];
}

export interface ViewJob {
  request: ApprovalRequest;
  pathContext: PathContext;
  reveal: boolean;
  /** Set to include the disk. It lists the real paths that earlier requests of the agent session created. */
  sessionPaths?: string[];
}

const MAX_FIELD_LENGTH = 600;
const MAX_RETAINED_SECRETS = 1000;
const TOOL_HEADING = toDisplayText("Call ");

/** With a `workspace`, the view includes what the disk adds: true diffs, followed scripts and consequences. */
export function buildRequestView(
  { request, pathContext, reveal }: ViewJob,
  workspace?: RequestWorkspace,
): RequestView {
  const { subject, hook, cwd = "" } = request;
  const writer = new ProseWriter(
    request.remote ? { cwd } : { ...pathContext, cwd: request.cwd },
    reveal,
    workspace,
  );
  const { textAnalysis, questions, assessment, isDisplayedAsIs } = writeRequestTexts(writer, request);
  for (const finding of findHookRisks(request)) writer.reportFinding(finding);
  writeScriptRows(writer, assessment?.scripts ?? []);
  const followedTexts =
    assessment?.scripts.flatMap(({ steps }) =>
      steps.map((step) => omitInternalPrograms(step.textAnalysis)),
    ) ?? [];
  const directory = writeField(writer, cwd, "directory");
  const knownValues = textAnalysis && listMaskedValues(textAnalysis);
  const description = writeField(writer, request.description, "description", knownValues);
  writeField(writer, request.agent, "agent");
  writer.reportOverflow();
  if (writer.credentialReads?.links.size) {
    const collector = new ValueCollector(writer.pathContext, false);
    writeRequestTexts(collector, substituteLinks(request, writer.credentialReads.links));
    writer.secrets.addStorageValues(collector.values);
  }
  writer.rows.flush();

  const { rows, findings } = writer;
  const maskRepeats = writer.secrets.createRepeatMasker();
  const transcript = maskRepeats(rows.transcript);
  return {
    summary: {
      kind: subject.kind,
      agent: formatLabel(getAgentName(request.agent ?? "") ?? (request.agent?.trim() || "A local program")),
      project: formatDirectoryName(cwd),
      headline: truncateDisplayText(
        escapeLineBreaks(
          getDialogHeadline(subject) ?? buildHeadline(request, textAnalysis, transcript, maskRepeats),
        ),
        160,
      ),
      risk: getRisk(findings),
      remote: request.remote === true,
    },
    card: {
      language: subject.kind === "code" ? formatLabel(subject.language, 40) : undefined,
      directory,
      description,
      effects: summarizeEffects(request, textAnalysis ? [textAnalysis, ...followedTexts] : []),
      consequences: writer.consequences,
      findings,
      blocks: rows.blocks,
      firstBlock: rows.firstBlock,
      questions,
      hasMasks: writer.hasMasks,
      mustReveal: findings.some(({ code }) => code === "masked-value-runs"),
      revealed: reveal,
      hook: hook && {
        handBack: hook.passBehavior,
        allow: hook.allowBehavior,
        isInEditor: hook.isInEditor,
        canStop: hook.canStop,
        dropsReason: hook.dropsReason,
      },
    },
    laterBlocks: rows.laterBlocks,
    foldedBlocks: writer.foldedBlocks,
    diskDependency: getRequestDiskDependency(subject, textAnalysis?.analysis),
    facts: collectRequestFacts(request, writer, textAnalysis?.analysis, assessment),
    createdPaths: [...writer.createdPaths],
    directory: formatLabel(cwd, MAX_FIELD_LENGTH),
    transcript,
    bareValues: writer.bareValues,
    sharedText: writer.sharedTranscript.toSharedText(maskRepeats),
    secrets: writer.secrets.storageValues.slice(0, MAX_RETAINED_SECRETS),
    errors: writer.errors,
    staticCommands: isDisplayedAsIs ? textAnalysis?.analysis?.staticCommands : undefined,
  };
}

/** Writes the subject, the arguments and the environment of `request`. */
function writeRequestTexts(
  writer: ProseWriter,
  request: ApprovalRequest,
): {
  textAnalysis?: TextAnalysis;
  assessment?: ScriptAssessment;
  questions: Card["questions"];
  isDisplayedAsIs: boolean;
} {
  const { subject, env } = request;
  const { textAnalysis, assessment } = writeSubject(writer, request);
  const questions = subject.kind === "question" ? buildQuestionViews(writer, subject.questions) : undefined;

  if (request.arguments && Object.keys(request.arguments).length > 0) {
    if (subject.kind !== "tool") writer.writeHeading(toDisplayText("With these arguments"));
    const access = subject.kind === "tool" ? (subject.readOnly ? "read" : "possible-write") : undefined;
    const toolName = subject.kind === "tool" && !subject.readOnly ? subject.name : undefined;
    writeArguments(writer, request.arguments, { access, depth: 0, toolName });
  }
  if (env && Object.keys(env).length > 0) {
    writeEnvironment(writer, env, subject.kind === "shell" ? textAnalysis?.source.text : undefined);
  }
  return { textAnalysis, assessment, questions, isDisplayedAsIs: !writer.hasMasks && !writer.hasHidden };
}

function getRequestDiskDependency(
  subject: Subject,
  analysis: ScriptAnalysis | undefined,
): RequestView["diskDependency"] {
  if (subject.kind === "tool") return "reads";
  return subject.kind === "edit" ? "effects" : getDiskDependency(analysis?.graph);
}

function writeSubject(
  writer: ProseWriter,
  { subject, agent, env }: ApprovalRequest,
): { textAnalysis?: TextAnalysis; assessment?: ScriptAssessment } {
  if (subject.kind === "edit") {
    writeEdits(writer, subject.changes, agent);
  } else if (subject.kind === "tool") {
    writer.writeHeading(TOOL_HEADING);
    writer.writeInline(subject.name);
  } else if (subject.kind === "plan") {
    writePlan(writer, subject);
  } else if (subject.kind !== "question") {
    const analyzed = writer.analyzeText(subject.text, {
      language: subject.kind === "code" ? subject.language : DEFAULT_LANGUAGE,
    });
    const assessment = assessRequestScript(writer, analyzed, env);
    const textAnalysis = assessment?.textAnalysis ?? analyzed;
    writer.writeLines(textAnalysis, (index) => ({ line: index + 1 }));
    return { textAnalysis, assessment };
  }
  return {};
}

/** A field over `MAX_FIELD_LENGTH` is written to the rows, since nothing may be allowed from a truncated text. */
function writeField(
  writer: CardWriter,
  text: string | undefined,
  source: FindingSource,
  knownValues?: string[],
): TextRun[] | undefined {
  if (!text) return undefined;
  if (text.length <= MAX_FIELD_LENGTH) return writer.formatField(text, source, knownValues);
  writer.writeHeading(formatDisplayText`In ${SOURCE_LABELS[source]}`);
  writer.writeLines(
    writer.analyzeText(text, { knownValues, isProse: source === "description" }),
    (index) => ({ line: index + 1 }),
  );
  return [{ text: toDisplayText("Shown in full above"), role: "label" }];
}

/** Returns the request on one line, at the storage level, since the tray and notifications show it. */
function buildHeadline(
  { subject, cwd = "" }: ApprovalRequest,
  textAnalysis: TextAnalysis | undefined,
  transcript: DisplayText,
  maskRepeats: (text: DisplayText) => DisplayText,
): DisplayText {
  if (subject.kind === "edit") return maskRepeats(describeChanges(subject.changes, cwd));
  if (!textAnalysis) return transcript.slice(TOOL_HEADING.length).replaceAll(/\n */g, " · ") as DisplayText;
  const replacements = overlayReplacements(textAnalysis.replacements, textAnalysis.getStorageMasks());
  const text = maskRepeats(applyReplacements(textAnalysis.source.text, replacements));
  return subject.kind === "shell" ? skipLeadingCd(text) : text;
}
