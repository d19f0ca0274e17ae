// Words operations as sentences. A reassurance is given only for an operation that has no uncertainty.
import { formatCount, formatInteger } from "../../text/counts.ts";
import { MAX_FILES } from "../../workspace/glob-expansion.ts";
import {
  type DiscardOperation,
  type Exemption,
  type FileCategory,
  type FileOperation,
  type LinkOperation,
  listFiles,
  listLostFiles,
  type Loss,
  type Operation,
  type StashDropOperation,
  type Uncertainty,
  type UncheckedOperation,
} from "../operations.ts";
import { isValuableFile } from "./exemptions.ts";
import { describePush } from "./push-statements.ts";
import { listNames, type StatementPart } from "./statement-parts.ts";

export type PathFormatter = (path: string) => string;

const UNKNOWN_DISCARD = "What git would discard could not be established.";
const COUNT_LABELS: [label: string, categories: FileCategory[]][] = [
  ["with uncommitted changes", ["modified", "staged"]],
  ["untracked", ["untracked"]],
  ["ignored by git", ["ignored"]],
  ["made in this session", ["session"]],
  ["committed or stashed first", ["saved"]],
  ["not checked", ["unknown"]],
];
const FILE_DESCRIPTIONS: Record<FileCategory, string> = {
  committed: "committed and unchanged. Git can restore it.",
  staged: "its changes are staged. Git can restore it from the index.",
  modified: "it has uncommitted changes, which git cannot restore.",
  untracked: "an untracked file, which git cannot restore.",
  ignored: "an ignored file, which git cannot restore.",
  unversioned: "it is in no repository, so git cannot restore it.",
  unknown: "whether git can restore it could not be established.",
  empty: "it has no content of its own to lose.",
  session: "made in this session.",
  saved: "an earlier command commits or stashes it. Git can restore it.",
};
const EXEMPTION_DESCRIPTIONS: Record<Exemption, string> = {
  "build-output": "ignored build output.",
  temporary: "a fresh temporary path.",
  session: "made in this session.",
};
const UNCERTAINTY_WORDS: Record<Uncertainty["kind"], [prefix: string, suffix: string]> = {
  command: ["what ", " changes first"],
  option: ["the option ", ""],
  setting: ["the git setting ", ""],
  value: ["what else ", " may name"],
  revision: ["which files ", " holds"],
  other: ["", ""],
};

/** Returns the sentences for `operation`. */
export function describeOperation(operation: Operation, formatPath: PathFormatter): StatementPart[][] {
  const [first, ...rest] = listSentences(operation, formatPath);
  const uncertainty =
    operation.uncertainties.find(({ risksWork }) => risksWork) ?? operation.uncertainties[0];
  if (!first || !uncertainty) return first ? [first, ...rest] : [];
  const { kind, name } = uncertainty;
  const [prefix, suffix] = UNCERTAINTY_WORDS[kind];
  return [[...first, ` Not checked: ${prefix}`, kind === "other" ? name : { name }, `${suffix}.`], ...rest];
}

/** Lists the files of `loss` that git cannot restore, credential files and databases first. */
export function listLostNames(loss: Loss, formatPath: PathFormatter): string[] {
  const groups = Object.groupBy(listLostFiles(loss), (path) => (isValuableFile(path) ? "valuable" : "other"));
  return [...(groups.valuable ?? []), ...(groups.other ?? [])].map(formatPath);
}

/** Lists the files whose uncommitted changes a reset discards, the session's own included. */
export function listChangedNames(loss: Loss, formatPath: PathFormatter): string[] {
  return [...listLostFiles(loss), ...listFiles(loss, "session", "empty")].sort().map(formatPath);
}

function listSentences(operation: Operation, formatPath: PathFormatter): StatementPart[][] {
  switch (operation.type) {
    case "file":
      return [describeFileOperation(operation, formatPath)].filter(({ length }) => length > 0);
    case "link":
      return describeLink(operation, formatPath);
    case "discard":
      return describeDiscard(operation, formatPath);
    case "stash-drop":
      return describeStashDrop(operation, formatPath);
    case "push":
      return describePush(operation);
    case "stage":
      return [];
    case "unchecked":
      return [describeUnchecked(operation)];
  }
}

function describeFileOperation(operation: FileOperation, formatPath: PathFormatter): StatementPart[] {
  const { access, subject, paths, loss, isSearch } = operation;
  const name = { name: subject };
  const isDeletion = access === "delete";
  if (!isDeletion && access !== "overwrite") return [];
  if (paths.length === 0 && operation.certainty === "unknown")
    return [
      isDeletion ? "Deletes " : "May overwrite ",
      name,
      ": its location is only known when it runs, so it was not checked.",
    ];
  if (isSearch && !loss) return ["Deletes what a search of ", name, " finds: the matches were not checked."];
  if (!loss || (!isDeletion && !mayReplaceContent(operation, loss))) return [];
  const heading = [
    isDeletion ? "Deletes " : "Overwrites ",
    ...(isSearch ? ["what a search of ", name, " finds"] : [name]),
  ];
  return operation.uncertainties.length > 0 && !isAtRisk(loss)
    ? [...heading, "."]
    : [...heading, ": ", ...describeFileLoss(operation, loss, formatPath)];
}

function mayReplaceContent({ uncertainties }: FileOperation, loss: Loss): boolean {
  return (
    !loss.isComplete ||
    loss.buildPaths.length > 0 ||
    loss.fileCount > listFiles(loss, "empty", "session").length ||
    uncertainties.some(({ risksWork }) => risksWork)
  );
}

function describeFileLoss(operation: FileOperation, loss: Loss, formatPath: PathFormatter): StatementPart[] {
  const { access, subject, exemption, linkTarget, isGlob, uncertainties } = operation;
  if (access === "delete" && linkTarget !== undefined)
    return [
      "only the symbolic link",
      ...(linkTarget ? [", not ", { name: formatPath(linkTarget) }] : []),
      ".",
    ];
  const hasFiles = loss.fileCount + loss.gitDirectories.length > 0 || !loss.isComplete;
  if (!hasFiles && exemption) return [EXEMPTION_DESCRIPTIONS[exemption]];
  if (!hasFiles && operation.targetKind === "absent") {
    if (operation.isRemovedEarlier) return [isGlob ? "nothing matches it by then." : "it is gone by then."];
    return [isGlob ? "nothing matches it now." : "it does not exist now."];
  }
  const [category, [path = ""] = []] = [...loss.files][0] ?? [];
  const isNamedFile =
    loss.fileCount === 1 &&
    loss.isComplete &&
    loss.buildPaths.length + loss.gitDirectories.length === 0 &&
    `/${path}`.endsWith(`/${subject.replace(/^(?:~|\.{1,2})\//, "")}`);
  if (isNamedFile) return [FILE_DESCRIPTIONS[category!]];
  const isProved = uncertainties.length === 0;
  // The target is a build directory into which other files are moved first.
  return hasFiles && isProved && loss.buildPaths.length === 1 && loss.buildPaths[0] === operation.paths.join()
    ? [...describeLoss({ ...loss, buildPaths: [] }, formatPath, true), " The rest is ignored build output."]
    : describeLoss(loss, formatPath, isProved);
}

function isAtRisk(loss: Loss): boolean {
  return (
    !loss.isComplete ||
    listLostFiles(loss).length + listFiles(loss, "unknown").length + loss.gitDirectories.length > 0
  );
}

function describeFileCounts(loss: Loss): string {
  const { fileCount } = loss;
  if (fileCount > MAX_FILES) return `more than ${formatCount(MAX_FILES, "file")}, too many to check.`;
  if (!loss.isComplete) return "it is too large, too slow or not permitted to read completely.";
  if (fileCount === 0) {
    if (loss.gitDirectories.length > 0) return "a repository.";
    if (loss.buildPaths.length > 0) return "only build output.";
    return loss.hasNewFiles ? "only what is made or checked out first." : "no files.";
  }
  const counts = COUNT_LABELS.flatMap(([label, categories]) => {
    const count = listFiles(loss, ...categories).length;
    return count > 0 ? `, ${formatInteger(count)} ${label}` : [];
  });
  return `${formatCount(fileCount, "file")}${counts.join("")}.`;
}

function describeLoss(loss: Loss, formatPath: PathFormatter, isProved: boolean): StatementPart[] {
  const { fileCount, isComplete, gitDirectories } = loss;
  const listPaths = (paths: string[]): StatementPart[] => listNames(paths.map(formatPath));
  const countFiles = (...categories: FileCategory[]): number => listFiles(loss, ...categories).length;
  const lostNames = listLostNames(loss, formatPath);
  const parts: StatementPart[] = [describeFileCounts(loss)];
  if (lostNames.length > 0)
    parts.push(
      " Git cannot restore ",
      ...(isComplete ? listNames(lostNames) : [...listNames(lostNames.slice(0, 3)), ", among others"]),
      ".",
    );
  else if (
    isProved &&
    isComplete &&
    fileCount > 0 &&
    countFiles("committed", "staged", "saved") === fileCount &&
    gitDirectories.length === 0
  )
    parts.push(fileCount === 1 ? " Git can restore it." : " Git can restore them all.");
  if (isProved && countFiles("staged") > 0)
    parts.push(" The index keeps the staged changes to ", ...listPaths(listFiles(loss, "staged")), ".");
  if (isComplete && countFiles("unknown") > 0)
    parts.push(
      " It could not be established whether git can restore ",
      ...listPaths(listFiles(loss, "unknown")),
      ".",
    );
  if (gitDirectories.length > 0)
    parts.push(" The history in ", ...listPaths(gitDirectories), " is deleted too.");
  return isProved ? [...parts, ...describeBuildPaths(loss, formatPath)] : parts;
}

function describeBuildPaths({ buildPaths }: Loss, formatPath: PathFormatter): StatementPart[] {
  return buildPaths.length > 0
    ? [" Ignored build output, not counted: ", ...listNames(buildPaths.map(formatPath)), "."]
    : [];
}

function describeLink(
  { path, realPath, isDangling }: LinkOperation,
  formatPath: PathFormatter,
): StatementPart[][] {
  const name = { name: formatPath(path) };
  if (realPath === undefined)
    return [[name, " could not be resolved: it is a link loop, or cannot be examined."]];
  // On macOS, `/tmp`, `/var` and `/etc` are links into `/private`.
  if (realPath === path || realPath === `/private${path}`) return [];
  return [
    [
      name,
      " leads through a symbolic link to ",
      { name: formatPath(realPath) },
      isDangling ? ", which does not exist yet." : ".",
    ],
  ];
}

function describeDiscard(operation: DiscardOperation, formatPath: PathFormatter): StatementPart[][] {
  const { action, loss, pathspecs, selectedCount, movedBranch, certainty } = operation;
  if (!loss) return [[UNKNOWN_DISCARD]];
  const isProved = operation.uncertainties.length === 0;
  if (action === "switch")
    return isAtRisk(loss)
      ? [
          [
            "May replace ignored files that the other revision tracks: ",
            ...describeLoss(loss, formatPath, false),
          ],
        ]
      : [];
  if (action === "clean" || action === "clean-ignored") {
    const verb = certainty === "exact" || !isAtRisk(loss) ? "Deletes" : "May delete";
    const saving = loss.savingSubcommand ? `, after git ${loss.savingSubcommand} has saved changes` : "";
    const heading = `${verb} what git ${action === "clean" ? "does not track" : "ignores"}`;
    const unsaved = {
      ...loss,
      fileCount: loss.fileCount - listFiles(loss, "saved").length,
      files: new Map([...loss.files].filter(([category]) => category !== "saved")),
    };
    return [
      isProved || isAtRisk(loss)
        ? [`${heading}${saving}: `, ...describeLoss(unsaved, formatPath, isProved)]
        : [`${heading}.`],
    ];
  }
  const names = listChangedNames(loss, formatPath);
  const uncheckedNames = listFiles(loss, "unknown").map(formatPath);
  const parts: StatementPart[] = [
    action === "remove" ? "Removes " : "Resets ",
    ...(pathspecs.length > 0 ? listNames(pathspecs) : ["the working tree"]),
    `: ${formatCount(Math.max(selectedCount, loss.fileCount), "file")}`,
  ];
  if (names.length > 0)
    parts.push(
      `, ${formatInteger(names.length)} with uncommitted changes. Git cannot restore the changes to `,
      ...listNames(names),
      ".",
    );
  else if (!isProved || isAtRisk(loss)) parts.push(".");
  else
    parts.push(
      loss.savingSubcommand
        ? `, after git ${loss.savingSubcommand} has saved any uncommitted changes.`
        : ", none with uncommitted changes.",
    );
  if (!loss.isComplete) parts.push(" Some files could not be checked for changes.");
  else if (uncheckedNames.length > 0)
    parts.push(" ", ...listNames(uncheckedNames), " could not be checked for changes.");
  if (isProved) parts.push(...describeBuildPaths(loss, formatPath));
  return movedBranch
    ? [parts, ["Moves the branch ", { name: movedBranch.name }, " to ", { name: movedBranch.revision }, "."]]
    : [parts];
}

function describeStashDrop(
  { certainty, uncertainties, dropsAll, droppedCount, stashes }: StashDropOperation,
  formatPath: PathFormatter,
): StatementPart[][] {
  if (droppedCount === 0)
    return [
      [certainty === "exact" || uncertainties.length > 0 ? "There is no such stash now." : UNKNOWN_DISCARD],
    ];
  return [
    ...(dropsAll
      ? [[`Drops ${formatInteger(droppedCount)} ${droppedCount === 1 ? "stash" : "stashes"}.`]]
      : []),
    ...stashes.map(({ message, paths }) => [
      "Drops the stash ",
      { name: message },
      ": ",
      ...(paths
        ? [`changes to ${formatCount(paths.length, "file")}, `, ...listNames(paths.map(formatPath)), "."]
        : ["its files could not be read."]),
    ]),
  ];
}

function describeUnchecked({ reason, subject }: UncheckedOperation): StatementPart[] {
  const name = { name: subject };
  const sentences: Record<typeof reason, StatementPart[]> = {
    limit: ["The rest of the command was not checked against the disk."],
    "outside-repository": ["Git would run outside any repository that exists now."],
    "not-a-worktree": [name, " is not a linked working tree now."],
    "unknown-names": [
      "May overwrite files in ",
      name,
      ": their names are only known when it runs, so they were not checked.",
    ],
    "unknown-files": ["Which files ", name, " changes was not checked."],
    "ignored-files": ["Which ignored files ", name, " replaces was not checked."],
    "unknown-history": ["Which commits and stashes ", name, " drops was not checked."],
  };
  return sentences[reason];
}
