// Assesses the change of a file between two checkpoints, by the comparison that an edit gets.
import type { DisplayText } from "../../display/display-text.ts";
import { MIN_REPEATED_LENGTH } from "../../display/secrets/repeats.ts";
import { mayBePassword } from "../../display/secrets/value-shapes.ts";
import { getContentFormat } from "../../inspect/content-format.ts";
import { listRepeatableValues } from "../../inspect/storage.ts";
import { analyzeText, type TextAnalysis } from "../../inspect/text-analysis.ts";
import { TextAnalyzer } from "../text-analyzer.ts";
import {
  type BriefComparison,
  type ComparedEdit,
  compareEdit,
  compareEditBriefly,
  type Comparison,
} from "./comparison.ts";
import { compareCredentialNames, type NameChanges } from "./credential-names.ts";
import { type Dependency, listNewDependencies } from "./dependencies.ts";
import { createOversizedContent, decodeContent, type FileContent, MISSING_CONTENT } from "./file-content.ts";
import { DiffTimer } from "./file-diff.ts";

export type FileVersion =
  | { type: "absent" }
  | { type: "link"; target: string }
  /** `bytes` is undefined if the file is too large to compare, or with `hasSameBytes`. */
  | { type: "file"; mode: number; size: number; bytes?: Uint8Array }
  /** `reason` is a sentence. */
  | { type: "unknown"; reason: DisplayText };

/** Its names are relative to the project. */
export interface SavedChange {
  name: string;
  before: FileVersion;
  after: FileVersion;
  isCredentialFile: boolean;
  /** It may not have changed at all. */
  isUncertain: boolean;
  hasSameBytes: boolean;
  renamedFrom?: string;
  renamedTo?: string;
}

export interface FileChangeBatch {
  files: SavedChange[];
  /** Their secrets are masked in `files`. */
  credentialFiles: { path: string; version: FileVersion }[];
}

export interface AssessedChange<Compared extends BriefComparison = Comparison> {
  change: SavedChange;
  name: TextAnalysis;
  /** A link has none. Undefined if the version was not read. */
  oldContent?: FileContent;
  newContent?: FileContent;
  edit: ComparedEdit;
  /** If only the new content is text, all of it counts as added. Its rows must not be shown for a credential file. */
  comparison?: Compared;
  /** Set for a credential file whose format is understood. */
  nameChanges?: NameChanges;
  /** Undefined for a manifest of which a version could not be read or parsed. */
  dependencies?: Dependency[];
}

type Comparer<Compared> = (edit: ComparedEdit, timer: DiffTimer) => Compared;

/** Each known value costs a search of each file. */
const MAX_KNOWN_VALUES = 500;
/** A mask must not hide code, so a repeated value has no operator, bracket, quote or space. */
const INERT_VALUE_PATTERN = /^[\w+/=@#%^!*.~:-]+$/;

export function assessFileChanges(batch: FileChangeBatch): AssessedChange[] {
  return assessBatch(batch, (edit, timer) =>
    compareEdit(new TextAnalyzer({}, { pathContext: {} }), edit, timer),
  );
}

/** Its result suffices for a summary, and not for rows. */
export function assessFileChangesBriefly(batch: FileChangeBatch): AssessedChange<BriefComparison>[] {
  return assessBatch(batch, compareEditBriefly);
}

function assessBatch<Compared extends BriefComparison>(
  { files, credentialFiles }: FileChangeBatch,
  compare: Comparer<Compared>,
): AssessedChange<Compared>[] {
  const secrets = new Set(credentialFiles.flatMap(({ path, version }) => listSecrets(path, version)));
  const knownValues = [...secrets].slice(0, MAX_KNOWN_VALUES);
  return files.map((change) => assessFileChange(change, knownValues, compare));
}

function assessFileChange<Compared extends BriefComparison>(
  change: SavedChange,
  knownValues: string[],
  compare: Comparer<Compared>,
): AssessedChange<Compared> {
  const { name, isCredentialFile, hasSameBytes } = change;
  const [oldContent, newContent] = hasSameBytes ? [] : [change.before, change.after].map(decodeVersion);
  const [oldText, newText] = [oldContent, newContent].map((content) =>
    content?.kind === "missing" ? "" : content?.kind === "text" ? content.text : undefined,
  );
  const edit: ComparedEdit = {
    location: { path: name, realPath: name },
    changes: [],
    before: oldContent ?? MISSING_CONTENT,
    after: newContent?.kind === "text" ? newContent.text : undefined,
    knownValues,
  };
  const isCompared = newContent?.kind === "text" || (newText === "" && oldContent?.kind === "text");
  return {
    change,
    name: analyzeText(name, {}),
    oldContent,
    newContent,
    edit,
    comparison: isCompared ? compare(edit, new DiffTimer()) : undefined,
    nameChanges: isCredentialFile ? compareCredentialNames(name, oldText, newText) : undefined,
    dependencies: hasSameBytes || isCredentialFile ? [] : listNewDependencies(name, oldText, newText),
  };
}

function decodeVersion(version: FileVersion): FileContent | undefined {
  if (version.type === "unknown") return undefined;
  if (version.type !== "file") return MISSING_CONTENT;
  return version.bytes ? decodeContent(version.bytes) : createOversizedContent(version.size);
}

/** Lists the values of a credential file that read as secrets, unlike its hosts, paths and settings. */
function listSecrets(path: string, version: FileVersion): string[] {
  const content = decodeVersion(version);
  if (content?.kind !== "text") return [];
  const format = { ...getContentFormat(path, "whole"), isCredentialFile: true };
  const { masks, getStorageMasks } = analyzeText(content.text, { format });
  return listRepeatableValues(content.text, [...masks, ...getStorageMasks()]).filter(
    (value) => value.length >= MIN_REPEATED_LENGTH && INERT_VALUE_PATTERN.test(value) && mayBePassword(value),
  );
}
