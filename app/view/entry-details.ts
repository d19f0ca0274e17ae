// What history keeps of an assessment besides the request's text. It holds names, and never the content of a file.
import type { Assessment } from "../assessment/assessment.ts";
import { describePush } from "../assessment/consequences/push-statements.ts";
import { listNames, type StatementPart } from "../assessment/consequences/statement-parts.ts";
import { listNotableCommands, type NotableCommand } from "../assessment/notable-commands.ts";
import type { DisplayText } from "../display/display-text.ts";
import { formatFinding } from "../display/format-finding.ts";
import { truncateDisplayText } from "../display/preview.ts";
import { escapeLineBreaks } from "../display/sanitize.ts";
import { sortBySeverity } from "../findings/codes.ts";
import { redactForStorage } from "../inspect/storage.ts";
import type { AffectedFile, EntryDetails, NotableEffect } from "../protocol/history.ts";
import { isWithin, toRelativePath } from "../text/paths.ts";
import { listAffectedFiles, type RawAffectedFile } from "./affected-files.ts";
import { describeConsequences, formatStatement } from "./consequences.ts";

type NameRedactor = (name: string, knownValues?: string[]) => DisplayText;
type RawEffect = [type: NotableEffect["type"], parts: StatementPart[]];

const MAX_FINDINGS = 20;
const MAX_EFFECTS_PER_TYPE = 10;
const MAX_FILES = 500;
const MAX_PATH_LENGTH = 300;
/** From here on, a computed name is code, which may be the content of a script. */
const SUBSTITUTION = /(?:[$<]\(|`).*/s;
const EFFECT_VERBS: Record<NotableCommand["type"], [certain: string, presumed: string, preposition: string]> =
  {
    push: ["Pushes", "May push", " to "],
    publish: ["Publishes or makes a remote change", "May publish or deploy", " at "],
    upload: ["Sends data", "May send data", " to "],
    "remote-command": ["Runs a remote command", "May run a remote command", " on "],
    install: ["Installs", "May install", " "],
    commit: ["Commits", "May commit", " "],
  };
const OUTSIDE_VERBS = { write: "Writes ", overwrite: "Overwrites ", delete: "Deletes " };

/** Returns undefined if there is nothing to list. `maskValues` masks the secrets that are known from the whole request. */
export function renderEntryDetails(
  assessment: Assessment,
  maskValues: (text: DisplayText) => DisplayText,
): EntryDetails | undefined {
  const redactName: NameRedactor = (name, knownValues) =>
    escapeLineBreaks(maskValues(redactForStorage(name.replace(SUBSTITUTION, "$(…)"), { knownValues })));
  const directory = assessment.disk?.directory ?? assessment.request.cwd ?? "";
  const rawFiles = listAffectedFiles(assessment);
  const rawEffects = listEffects(assessment, rawFiles);
  const [findings, omittedFindingCount] = formatFindings(assessment, redactName);
  const consequences = describeConsequences(assessment, redactName);
  const effects = [...Map.groupBy(rawEffects, ([type]) => type).values()]
    .flatMap((group) => group.slice(0, MAX_EFFECTS_PER_TYPE))
    .map(([type, parts]) => ({ type, description: formatStatement(parts, redactName) }));
  const files = rawFiles.slice(0, MAX_FILES).map(({ path, isTarget: _isTarget, ...file }): AffectedFile => ({
    path: truncateDisplayText(redactName(toRelativePath(path, directory)), MAX_PATH_LENGTH),
    ...file,
  }));
  if (findings.length + consequences.length + effects.length + files.length === 0) return undefined;
  const omissions = Object.entries({
    findings: omittedFindingCount,
    effects: rawEffects.length - effects.length,
    files: rawFiles.length - files.length,
  }).filter(([, count]) => count > 0);
  const omittedCounts = omissions.length > 0 ? Object.fromEntries(omissions) : undefined;
  return { findings, consequences, effects, files, omittedCounts };
}

function formatFindings(
  { facts }: Assessment,
  redactName: NameRedactor,
): [EntryDetails["findings"], omittedCount: number] {
  const distinctFindings = new Map(
    facts.findings.map((finding) => [JSON.stringify({ ...finding, start: 0, end: 0 }), finding]),
  );
  const findings = sortBySeverity([...distinctFindings.values()])
    .slice(0, MAX_FINDINGS)
    .map((finding) => {
      // Its detail is text from the request or a file, and no name.
      const detail = finding.type === "smuggled-text" ? "…" : finding.detail;
      const { code, severity, message } = formatFinding({ ...finding, detail }, undefined, redactName);
      return { code, severity, message };
    });
  return [findings, distinctFindings.size - findings.length];
}

function listEffects(assessment: Assessment, files: RawAffectedFile[]): RawEffect[] {
  const { operations, project } = assessment.facts;
  const root = project?.root ?? assessment.disk?.directory ?? assessment.request.cwd;
  const effects = [
    ...operations.flatMap((operation) =>
      operation.type === "push" ? describePush(operation).map((parts): RawEffect => ["push", parts]) : [],
    ),
    ...listNotableCommands(assessment).map((command): RawEffect => [command.type, describeCommand(command)]),
    ...files
      .filter(({ path, isTarget }) => isTarget && root && !isWithin(path, root))
      .map(({ path, action }): RawEffect => [
        "outside-change",
        [
          OUTSIDE_VERBS[action],
          { name: path },
          `, outside the ${project ? "project" : "working directory"}.`,
        ],
      ]),
  ];
  return [...new Map(effects.map((effect) => [JSON.stringify(effect), effect])).values()];
}

function describeCommand({ type, name, targets, isPresumed }: NotableCommand): StatementPart[] {
  const [certainVerb, presumedVerb, preposition] = EFFECT_VERBS[type];
  return [
    isPresumed ? presumedVerb : certainVerb,
    ...(targets.length > 0 ? [preposition, ...listNames(targets)] : [type === "install" ? " packages" : ""]),
    ...(name ? [" with ", { name }] : []),
    ".",
  ];
}
