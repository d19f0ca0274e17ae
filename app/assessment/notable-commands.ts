// The commands of a request that send something away, install packages or make commits. All strings are raw.
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import type { Invocation, Target } from "../analysis/graph/model.ts";
import type { FindingType } from "../findings/catalog.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import { hasOption } from "../programs/command-line.ts";
import { hasBehavior, hasRisk } from "../programs/conditions.ts";
import type { NotableEffect } from "../protocol/history.ts";
import { mergeNonEmptySpans, overlapsAny, type Span } from "../text/span.ts";
import type { Assessment } from "./assessment.ts";
import { splitGitArguments } from "./consequences/git-command.ts";
import type { Step } from "./scripts/definition.ts";
import { findOutwardEffect, installsDependencies, listWords, LOOPBACK_HOST } from "./task-effects.ts";

export interface NotableCommand {
  type: Exclude<NotableEffect["type"], "outside-change">;
  /** The program and its verbs. Empty for a library call. */
  name: string;
  /** The hosts, the packages, or the operands of a push. */
  targets: string[];
  /** Only its name, or the arguments of a library call, suggest the effect. */
  isPresumed?: boolean;
}

const MAX_VERB_COUNT = 2;
const VERB = /^[a-z][a-z\d:-]{0,30}$/;
const INSTALL_VERB = /^(?:install|i|add|require|update)$/;
const GET_METHOD = /(?:^| )(?:-X ?|--method[ =])GET(?: |$)/;
const INERT_OPTIONS = ["--help", "--version", "--dry-run", "--dryrun"];
const COMMITTING_SUBCOMMAND = /^(?:commit|merge|cherry-pick|revert|am|rebase)$/;
const NO_COMMIT_OPTIONS = ["--abort", "--quit", "--no-commit", "--ff-only"];
const REMOTE_CHANGES: FindingType[] = [
  "publishes",
  "changes-infrastructure",
  "deletes-cloud-resource",
  "destroys-infrastructure",
];

/** Lists them for the request's script and the scripts that it follows. A push that has an operation is left out. */
export function listNotableCommands({ subject, scripts, facts }: Assessment): NotableCommand[] {
  const pushes = facts.operations.filter(({ type }) => type === "push").map(({ source }) => source);
  const listCommands = (text: Readonly<TextAnalysis>, step?: Step): NotableCommand[] => {
    const graph = text.analysis?.graph;
    if (!graph) return [];
    const pushStarts = new Set(pushes.flatMap((source) => (source.step === step ? source.start : [])));
    const leakSpans = mergeNonEmptySpans(text.findings.filter(({ code }) => code === "sends-credentials"));
    const contacts = Map.groupBy(
      graph.targets.filter(({ access }) => access === "contact"),
      ({ invocation }) => invocation,
    );
    return [
      ...graph.invocations.flatMap((invocation) => {
        if (invocation.isOnRemoteHost || hasOption(invocation, INERT_OPTIONS)) return [];
        if (invocation.name === "git")
          return pushStarts.has(invocation.start) ? [] : (classifyGitCommand(invocation) ?? []);
        return classifyCommand(invocation, graph, contacts.get(invocation) ?? [], leakSpans) ?? [];
      }),
      ...listLibraryUploads(graph, contacts.get(undefined) ?? []),
    ];
  };
  return [
    ...(subject.kind === "script" ? listCommands(subject.text) : []),
    ...scripts.flatMap(({ steps }) =>
      steps.flatMap(({ step, textAnalysis }) => listCommands(textAnalysis, step)),
    ),
  ];
}

function classifyGitCommand(invocation: Invocation): NotableCommand | undefined {
  const { subcommand } = splitGitArguments(invocation);
  const name = `git ${subcommand}`;
  if (subcommand === "send-email") return { type: "upload", name, targets: [] };
  if (subcommand === "push" && !hasOption(invocation, ["-n"]))
    return { type: "push", name, targets: listWords(invocation).slice(1) };
  // For commit, -n skips the hooks and --squash names a commit.
  const noCommitOptions = subcommand === "commit" ? [] : [...NO_COMMIT_OPTIONS, "--squash", "-n"];
  return COMMITTING_SUBCOMMAND.test(subcommand) && !hasOption(invocation, noCommitOptions)
    ? { type: "commit", name, targets: [], isPresumed: subcommand !== "commit" }
    : undefined;
}

function classifyCommand(
  invocation: Invocation,
  graph: DataFlowGraph,
  contacts: Target[],
  leakSpans: Span[],
): NotableCommand | undefined {
  const { name: program, commands } = invocation;
  const words = listWords(invocation);
  if (installsDependencies(invocation) || hasRisk(invocation, ["installs-packages"])) {
    const verbCount = words.findIndex((word) => INSTALL_VERB.test(word)) + 1 || words.length;
    const name = [program, ...words.slice(0, verbCount)].join(" ");
    return { type: "install", name, targets: listPackages(invocation, words[verbCount - 1]) };
  }
  const targets = listRemoteHosts(contacts);
  if (contacts.length > 0 && targets.length === 0) return undefined;
  const verbs = contacts.length > 0 ? [] : words.slice(0, MAX_VERB_COUNT).filter((word) => VERB.test(word));
  const command = { name: [program, ...verbs].join(" "), targets };
  if (commands.some(({ wraps }) => wraps?.contactsRemoteHost))
    return hasOption(invocation, ["-V", "-G"]) ? undefined : { type: "remote-command", ...command };
  if (isDownload(invocation, contacts)) return undefined;
  if (hasBehavior(invocation, "deploys") || hasRisk(invocation, REMOTE_CHANGES))
    return { type: "publish", ...command };
  const sendsInput =
    hasBehavior(invocation, "sends") &&
    (invocation.stdin !== undefined || hasOption(invocation, ["-d"]) || overlapsAny(leakSpans, invocation));
  const copiesToHost = hasBehavior(invocation, "sends-to-remote-path") && targets.length > 0;
  if (
    sendsInput ||
    copiesToHost ||
    hasBehavior(invocation, "uploads") ||
    hasRisk(invocation, ["uploads-data"])
  )
    return { type: "upload", ...command };
  const effect = findOutwardEffect(invocation, graph);
  if (effect === "commits a new version") return { type: "commit", ...command, isPresumed: true };
  if (effect === "installs") return { type: "install", ...command, isPresumed: true };
  return effect === "deploys or publishes" ? { type: "publish", ...command, isPresumed: true } : undefined;
}

/** A word after an unknown long option is kept, since `--save-dev` takes no value. */
function listPackages({ operands }: Invocation, verb: string | undefined): string[] {
  const texts = operands.map(({ text }) => text);
  return texts.slice(texts.indexOf(verb!) + 1).filter((text) => !text.startsWith("-"));
}

/** Whether it copies from a remote path to a local one, or names the method GET. */
function isDownload(invocation: Invocation, contacts: Target[]): boolean {
  const { operands } = invocation;
  if (GET_METHOD.test(invocation.args.map(({ text }) => text).join(" ")))
    return !hasBehavior(invocation, "sends");
  const destination = operands.at(-1);
  if (!destination) return false;
  if (hasBehavior(invocation, "sends-to-remote-path"))
    return !contacts.some(({ value }) => value.start >= destination.start && value.end <= destination.end);
  const sourceIndex = operands.findLastIndex(({ text }) => /^(?:s3|gs):\/\//.test(text));
  return /^(?:cp|mv|r?sync)$/.test(operands[sourceIndex - 1]?.text ?? "");
}

function listLibraryUploads({ code }: DataFlowGraph, contacts: Target[]): NotableCommand[] {
  const targets = listRemoteHosts(contacts);
  // The first of `sentFlows` is the address.
  const hasPayload = code.requests.some(({ sentFlows }) => sentFlows.length > 1);
  return hasPayload && (targets.length > 0 || contacts.length === 0)
    ? [{ type: "upload", name: "", targets, isPresumed: true }]
    : [];
}

function listRemoteHosts(contacts: Target[]): string[] {
  return [...new Set(contacts.map(({ value }) => value.text))].filter((host) => !LOOPBACK_HOST.test(host));
}
