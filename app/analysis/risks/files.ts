import { attachSpan, createFinding, type Finding } from "../../findings/finding.ts";
import { hasOption } from "../../programs/command-line.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import { getBaseName, isWithin } from "../../text/paths.ts";
import type { DataFlowGraph } from "../graph/data-flow-graph.ts";
import type { FlowNode, Invocation, ShellWord, Target } from "../graph/model.ts";
import { createWord } from "../graph/shell-words.ts";
import { PathCandidates } from "../paths/path-candidates.ts";
import { normalizePath, type PathContext } from "../paths/path-normalization.ts";
import { type Access, APPROVAL_CODES, assessPath } from "../paths/path-rules.ts";
import { TEMPORARY_PATH_PATTERN } from "../paths/temporary-paths.ts";
import { findDeletionRisks, findSuppliedDeletions } from "./deletions.ts";
import { findExfiltrationRisks } from "./exfiltration.ts";
import {
  assessOtherArguments,
  assessPathsInCode,
  toSettingsMention,
  type PathAssessment,
} from "./path-mentions.ts";

const MAX_DESTINATION_LENGTH = 300;

/** Returns the risks in the files that a script reads, changes, deletes or sends over the network. */
export function findFileRisks(graph: DataFlowGraph, pathContext: PathContext): Finding[] {
  const candidates = new PathCandidates(graph, pathContext);
  const targets = graph.targets.filter(({ access }) => access !== "contact");
  const assessedEnds = new Set(targets.map(({ value }) => value.end));
  const assessments: PathAssessment[] = [
    ...targets.map((target) => ({ ...target, findings: assessTarget(target, candidates) })),
    ...graph.invocations.flatMap((invocation) => assessOtherArguments(invocation, assessedEnds, candidates)),
    ...assessPathsInCode(graph, candidates),
  ];
  const credentialReads = new Map<FlowNode, string>();
  for (const { value, findings, invocation } of assessments)
    if (findings.some(({ type, operation }) => type === "credential-file" && operation === "read"))
      credentialReads.set(invocation ?? value, value.text);
  const mayLeakEnvironment = graph.sockets.length > 0 || graph.invocations.some(mayExposeEnvironment);
  return [
    ...assessments.flatMap(({ value, findings, invocation }) =>
      findings.map((finding) =>
        !mayLeakEnvironment && loadsEnvironmentFile(finding, invocation)
          ? attachSpan(createFinding("loads-environment-file", { subject: value.text }), value)
          : attachSpan(finding, value),
      ),
    ),
    ...findSuppliedDeletions(graph),
    ...findExfiltrationRisks(graph, credentialReads),
  ];
}

function loadsEnvironmentFile({ type, subject = "" }: Finding, invocation: Invocation | undefined): boolean {
  return type === "credential-file" && invocation?.name === "source" && /(?:^|\/)\.env[\w.-]*$/.test(subject);
}

/** Whether `invocation` may print or send variables, or turns on the shell's tracing. */
function mayExposeEnvironment(invocation: Invocation): boolean {
  const isShell = invocation.name === "set" || invocation.spec?.interpreter?.language === "shell";
  return (
    (isShell &&
      (hasOption(invocation, ["-x", "-v"]) || invocation.args.some(({ text }) => text === "xtrace"))) ||
    (["sends", "prints-environment", "prints-variables"] as const).some((behavior) =>
      hasBehavior(invocation, behavior),
    )
  );
}

function assessWord(
  { value, directoryChange }: Target,
  access: Access,
  candidates: PathCandidates,
): Finding[] {
  const paths = candidates.listCandidates(value);
  const rootedPaths = access === "write" && paths.length > 1 ? listPathsIfEmpty(value, candidates) : [];
  return paths
    .flatMap((path) =>
      assessPath(path, access, candidates.getContextAfter(directoryChange)).filter(
        ({ type }) => type !== "system-file" || !rootedPaths.includes(path),
      ),
    )
    .map((finding) => ({ ...finding, subject: value.text }));
}

/**
 * Lists what `value` names if its leading variable is empty, as after `DIR=""`, or is the pattern in `${DIR%/}`. A
 * variable with other values is unlikely to have one of those when the file is written.
 */
function listPathsIfEmpty(value: ShellWord, candidates: PathCandidates): string[] {
  const [first, ...rest] = value.fragments;
  if (first?.kind !== "expansion") return [];
  const suffixes = rest.length > 0 ? candidates.listCandidates(createWord(rest, value)) : [""];
  return suffixes.flatMap((suffix) => [suffix, `/${suffix}`]);
}

function assessTarget(target: Target, candidates: PathCandidates): Finding[] {
  const { access, invocation } = target;
  if (access === "delete")
    return findDeletionRisks(target, assessWord(target, access, candidates), candidates);
  if (access === "write")
    return invocation ? assessWrite(target, invocation, candidates) : assessRedirection(target, candidates);
  if (!invocation) return assessWord(target, "read", candidates);
  if (!hasBehavior(invocation, "moves")) {
    const findings = assessWord(target, "read", candidates);
    return findings.length > 0 && mayAlterSources(invocation) ? findings.map(toSettingsMention) : findings;
  }
  return assessWord(target, "delete", candidates).map((finding) => ({ ...finding, operation: "move" }));
}

/** A link makes its source writable under another name, and `awk -i inplace` rewrites its input. */
function mayAlterSources(invocation: Invocation): boolean {
  return (
    hasBehavior(invocation, "alters-sources") ||
    invocation.name === "ln" ||
    (invocation.name === "cp" && hasOption(invocation, ["-l", "-s", "--link", "--symbolic-link"])) ||
    (invocation.spec?.interpreter !== undefined && hasOption(invocation, ["-i"]))
  );
}

/** A file with a credential file's name that is written in a temporary directory is a test fixture. */
function assessRedirection(target: Target, candidates: PathCandidates): Finding[] {
  const findings = assessWord(target, "write", candidates);
  if (!findings.some(({ type }) => type === "credential-file")) return findings;
  const pathContext = candidates.getContextAfter(undefined);
  const path = normalizePath(target.value.text, pathContext);
  const isFixture =
    target.value.isStatic &&
    target.value.text.startsWith("/") &&
    TEMPORARY_PATH_PATTERN.test(path) &&
    !isWithin(path, normalizePath(".", pathContext));
  return isFixture ? findings.filter(({ type }) => type !== "credential-file") : findings;
}

function assessWrite(target: Target, invocation: Invocation, candidates: PathCandidates): Finding[] {
  const { value } = target;
  const findings = assessWord(target, "write", candidates);
  const findVitalPaths = (): Finding[] =>
    assessWord(target, "delete", candidates).filter(({ code }) => code === "delete-vital");
  if (hasBehavior(invocation, "moves") && value.text === "/dev/null")
    return [createFinding("moves-to-null-device")];
  if (hasBehavior(invocation, "creates-directory"))
    return findings.filter(({ code }) => code === "approval-data" || code === "system-change");
  if (hasBehavior(invocation, "mirrors")) return [...findVitalPaths(), ...findings];
  if (hasBehavior(invocation, "copies") && value === invocation.operands.at(-1))
    return [...findings, ...assessCopiedNames(invocation, value, candidates)];
  const changesVitalTree =
    hasBehavior(invocation, "changes-permissions-recursively") &&
    findVitalPaths().some(({ type }) => type !== "home-subdirectory");
  return changesVitalTree ? [createFinding("permissions-vital", { subject: value.text })] : findings;
}

/** Assesses the path that each source will have if `destination` is a directory. */
function assessCopiedNames(
  { operands, directoryChange }: Invocation,
  destination: ShellWord,
  candidates: PathCandidates,
): Finding[] {
  const directory = candidates.listCandidates(destination).at(-1) ?? "";
  if (directory.length > MAX_DESTINATION_LENGTH) return [];
  const pathContext = candidates.getContextAfter(directoryChange);
  // A start-up file is recognized by its name alone, so outside the home directory a backup of one would count too.
  const isHome = normalizePath(directory, pathContext) === "~";
  return operands
    .slice(0, -1)
    .flatMap(({ text }) => assessPath(`${directory}/${getBaseName(text)}`, "write", pathContext))
    .filter(
      ({ code }) =>
        APPROVAL_CODES.includes(code) || code === "grants-access" || (isHome && code === "start-up"),
    );
}
