import type {
  Consequence,
  DisplayText,
  FileChangeSummary,
  HistoryEntry,
  NotableEffect,
  TurnReviewView,
} from "../../app/protocol/bridge.ts";
import { hasNotRun } from "../../app/protocol/ending-labels.ts";

export type Summaries = readonly (FileChangeSummary | undefined)[];

export interface CallEffect {
  entry: HistoryEntry;
  description: Consequence;
}

/** What a review leads with. A file is given by its index. */
export interface Exceptions {
  lostFiles: number[];
  /** What calls were predicted to destroy, where no checkpoint says whether they did. */
  predictedLosses: DisplayText[];
  flaggedFiles: number[];
  outboundEffects: CallEffect[];
  dependencies: (FileChangeSummary["dependencies"][number] & { manifest: DisplayText })[];
  installs: CallEffect[];
  outsideChanges: CallEffect[];
  dangerousCalls: HistoryEntry[];
  refusals: HistoryEntry[];
}

const OUTBOUND_TYPES: NotableEffect["type"][] = ["push", "publish", "upload", "remote-command"];

export function findExceptions(
  { files, entries, isCompared, gaps }: TurnReviewView,
  summaries: Summaries,
): Exceptions {
  const ranEntries = entries.filter((entry) => !hasNotRun(entry));
  const listEffects = (types: NotableEffect["type"][]): CallEffect[] =>
    ranEntries.flatMap((entry) =>
      (entry.effects ?? []).flatMap(({ type, description }) =>
        types.includes(type) ? { entry, description } : [],
      ),
    );
  return {
    lostFiles: [...files.keys()].filter((index) => files[index]!.loss),
    predictedLosses: isCompared && gaps.length === 0 ? [] : listPredictedLosses(ranEntries, files),
    flaggedFiles: [...files.keys()].filter((index) => summaries[index]?.findings.length),
    outboundEffects: listEffects(OUTBOUND_TYPES),
    dependencies: summaries.flatMap(
      (summary, index) =>
        summary?.dependencies.map((dependency) => ({ ...dependency, manifest: files[index]!.name })) ?? [],
    ),
    installs: listEffects(["install"]),
    outsideChanges: listEffects(["outside-change"]),
    dangerousCalls: ranEntries.filter(({ risk }) => risk === "danger"),
    refusals: entries.filter(hasNotRun),
  };
}

function listPredictedLosses(entries: HistoryEntry[], files: TurnReviewView["files"]): DisplayText[] {
  const paths = new Set(
    entries.flatMap((entry) => entry.files ?? []).flatMap(({ path, isLost }) => (isLost ? path : [])),
  );
  // An entry names a file from its own directory, which may be below the root.
  const listedNames = new Set(paths.size > 0 ? files.flatMap(({ name }) => listSuffixes(name)) : []);
  return [...paths].filter((path) => !listedNames.has(path));
}

function listSuffixes(path: string): string[] {
  return path.split("/").map((_, index, segments) => segments.slice(index).join("/"));
}
