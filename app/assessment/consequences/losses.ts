import { formatCount, formatInteger } from "../../text/counts.ts";
import { createFinding } from "../../findings/finding.ts";
import type { Span } from "../../text/span.ts";
import type { ConsequenceContext } from "./context.ts";
import type { FileCategory, Inventory } from "./inventory.ts";
import { getNameFields, listNames, type StatementPart } from "./report.ts";
import { MAX_FILES } from "./target-paths.ts";

export type LossOperation = "delete" | "overwrite";

export interface Loss {
  span: Span;
  operation: LossOperation;
  /** Raw: the target, as the command names it. */
  subject: string;
  inventory: Inventory;
  /** The start of the statement, if it is not the operation and `subject`. */
  heading?: StatementPart[];
}

export const LOSS_VERBS: Record<LossOperation, string> = { delete: "Deletes ", overwrite: "Overwrites " };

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

/** States what `loss` destroys, and adds a caution unless git can restore all of it. */
export function reportLoss(context: ConsequenceContext, loss: Loss): void {
  const { span, operation, subject, inventory } = loss;
  describeLoss(context, loss);
  const lostNames = [...inventory.gitDirectories, ...inventory.listLostPaths()].map((path) =>
    context.formatPath(path),
  );
  if (lostNames.length > 0) {
    const type =
      operation === "overwrite"
        ? "overwrites-unrecoverable"
        : inventory.isComplete
          ? "deletes-unrecoverable"
          : "deletes-many-unrecoverable";
    context.addFinding(span, createFinding(type, getNameFields(lostNames)));
  } else if (!inventory.isComplete || inventory.getPaths("unknown").length > 0)
    context.addFinding(
      span,
      createFinding("unchecked-loss", { subject, operation: operation === "delete" ? "delete" : "write" }),
    );
}

export function describeLoss(
  context: ConsequenceContext,
  { span, operation, subject, inventory, heading }: Loss,
): void {
  const singleFile = inventory.fileCount === 1 && inventory.isComplete ? findCategory(inventory) : undefined;
  const isNamedFile =
    singleFile && `/${singleFile.path}`.endsWith(`/${subject.replace(/^(?:~|\.{1,2})\//, "")}`);
  const description = isNamedFile
    ? [FILE_DESCRIPTIONS[singleFile.category]]
    : describeInventory(context, inventory);
  context.addStatement(
    span,
    ...(heading ?? [LOSS_VERBS[operation], { name: subject }]),
    ": ",
    ...description,
  );
}

function findCategory(inventory: Inventory): { category: FileCategory; path: string } | undefined {
  for (const category of Object.keys(FILE_DESCRIPTIONS) as FileCategory[]) {
    const [path] = inventory.getPaths(category);
    if (path !== undefined) return { category, path };
  }
  return undefined;
}

function describeInventory(context: ConsequenceContext, inventory: Inventory): StatementPart[] {
  const { fileCount, isComplete, buildDirectories, gitDirectories } = inventory;
  const listPaths = (paths: string[]): StatementPart[] =>
    listNames(paths.map((path) => context.formatPath(path)));
  const countFiles = (categories: FileCategory[]): number =>
    categories.reduce((sum, category) => sum + inventory.getPaths(category).length, 0);
  const lostPaths = inventory.listLostPaths();
  const parts: StatementPart[] = [];
  if (fileCount > MAX_FILES) parts.push(`more than ${formatCount(MAX_FILES, "file")}, too many to check.`);
  else if (!isComplete) parts.push("it is too large, too slow or not permitted to read completely.");
  else {
    const counts = COUNT_LABELS.flatMap(([label, categories]) =>
      countFiles(categories) > 0 ? `, ${formatInteger(countFiles(categories))} ${label}` : [],
    );
    parts.push(
      fileCount > 0
        ? `${formatCount(fileCount, "file")}${counts.join("")}.`
        : buildDirectories.length > 0
          ? "only build output."
          : "no files.",
    );
  }
  if (lostPaths.length > 0)
    parts.push(
      " Git cannot restore ",
      ...(isComplete ? listPaths(lostPaths) : [...listPaths(lostPaths.slice(0, 3)), ", among others"]),
      ".",
    );
  else if (
    isComplete &&
    fileCount > 0 &&
    countFiles(["committed", "staged", "saved"]) === fileCount &&
    gitDirectories.length === 0
  )
    parts.push(fileCount === 1 ? " Git can restore it." : " Git can restore them all.");
  if (countFiles(["staged"]) > 0)
    parts.push(" The index keeps the staged changes to ", ...listPaths(inventory.getPaths("staged")), ".");
  if (isComplete && countFiles(["unknown"]) > 0)
    parts.push(
      " It could not be established whether git can restore ",
      ...listPaths(inventory.getPaths("unknown")),
      ".",
    );
  if (gitDirectories.length > 0)
    parts.push(" The history in ", ...listPaths(gitDirectories), " is deleted too.");
  if (buildDirectories.length > 0)
    parts.push(" Ignored build output, not counted: ", ...listPaths(buildDirectories), ".");
  return parts;
}
