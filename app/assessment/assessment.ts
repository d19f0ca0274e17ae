// Everything that is known about one request, as data. All strings are raw, unless they are `DisplayText`.
import type { PathContext } from "../analysis/paths/path-normalization.ts";
import type { DisplayText } from "../display/display-text.ts";
import type { Risk } from "../findings/codes.ts";
import type { Finding } from "../findings/finding.ts";
import type { TextAnalysis } from "../inspect/text-analysis.ts";
import type { StaticCommand } from "../languages/analyzer.ts";
import type { InvocationFact, Pin } from "../protocol/request-facts.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { Project } from "../workspace/project.ts";
import type { ReadSet } from "../workspace/read-set.ts";
import type { AssessedArgument } from "./arguments.ts";
import type { CopyPlan } from "./copy-plan.ts";
import type { AssessedPlan, AssessedQuestion } from "./dialogs.ts";
import type { AssessedEdit, UnnamedValues } from "./edits/assess-edits.ts";
import type { FileEdit } from "./edits/edit-plan.ts";
import type { FileDiff } from "./edits/file-diff.ts";
import type { AssessedChange } from "./edits/sent-changes.ts";
import type { Operation } from "./operations.ts";
import type { AssessedScript } from "./script-assessment.ts";
import type { Step } from "./scripts/definition.ts";
import type { FollowedScript } from "./scripts/follow-scripts.ts";

/** The results of other modules, whose functions take them back as they declared them. */
type ShallowValue =
  | ApprovalRequest
  | TextAnalysis
  | Operation
  | FollowedScript
  | Step
  | FileEdit
  | FileDiff
  | StaticCommand
  | Pin
  | CopyPlan
  | ReadSet;

/** Makes every property and array of `Value` read-only. Of a `ShallowValue`, only its own properties are. */
export type Immutable<Value> = Value extends string | number | boolean | undefined
  ? Value
  : Value extends ShallowValue
    ? Readonly<Value>
    : { readonly [Key in keyof Value]: Immutable<Value[Key]> };

export interface AssessmentOptions {
  pathContext: PathContext;
  /** Leaves secrets readable in the texts. The findings are the same as with masks. */
  reveal?: boolean;
  /** The screening of the call did not finish in time. */
  isScreeningIncomplete?: boolean;
  /** Reading the disk failed. */
  isUnchecked?: boolean;
}

/** The part of an assessment that decisions rest on. It can be sent between threads. */
export type AssessmentFacts = Immutable<{
  risk: Risk;
  /** Every finding, however many there are and whether or not a card lists it. */
  findings: Finding[];
  /** In the order in which they happen. Without a disk, they have only the paths as they are written. */
  operations: Operation[];
  /** Every start of a program, including those in nested and followed scripts. */
  invocations: InvocationFact[];
  /** Set only where the display is the text itself: nothing masked, nothing hidden. */
  staticCommands?: StaticCommand[];
  /** The absolute paths that its own arguments and redirections may name. Link pins rest on them. */
  namedPaths: string[];
  /** The tasks and scripts that it follows, and those that are absent. */
  pins: Pin[];
  /** The real paths that it creates. */
  createdPaths: string[];
  /** Set if the disk was read, and the request deletes, replaces or edits something. */
  copyPlan?: CopyPlan;
  hasMasks: boolean;
  /** What the disk can add: nothing, only the targets of links among the files that are read, or more. */
  diskDependency: "none" | "reads" | "effects";
  /** Reading the disk failed, so no allow rule applies. */
  isUnchecked?: boolean;
  /** Set if the disk was read, and the working directory exists. */
  project?: Project;
  /** Set if the disk was read. */
  reads?: ReadSet;
}>;

export type AssessedSubject =
  | { kind: "script"; text: TextAnalysis }
  /** An edit as the agent sent it. */
  | { kind: "changes"; changes: AssessedChange[] }
  /** An edit compared with the disk. */
  | { kind: "edits"; edits: AssessedEdit[] }
  | { kind: "tool"; name: TextAnalysis }
  | ({ kind: "plan" } & AssessedPlan)
  | { kind: "question"; questions: AssessedQuestion[] };

/** A field of the request beside its subject. With `isLong`, it does not fit on a line of the card. */
export interface AssessedField {
  text: TextAnalysis;
  isLong: boolean;
}

export interface NamedScript extends AssessedScript {
  /** The names that introduce it. `origin` is the script that it runs before or after, or that starts it. */
  names: { script: TextAnalysis; file?: TextAnalysis; origin?: TextAnalysis };
  isCredentialFile: boolean;
}

/** The analyzed texts of a request, each with its final findings. */
export type RequestContent = Immutable<{
  subject: AssessedSubject;
  arguments: AssessedArgument[];
  environment?: TextAnalysis;
  scripts: NamedScript[];
  fields: { directory?: AssessedField; description?: AssessedField; agent?: AssessedField };
  /** The findings that belong to no text and no path. */
  generalFindings: Finding[];
}>;

export interface Assessment extends RequestContent {
  readonly request: Readonly<ApprovalRequest>;
  readonly options: Readonly<AssessmentOptions>;
  readonly facts: AssessmentFacts;
  /** The values that the storage level masks. */
  readonly secrets: readonly string[];
  readonly unnamedValues: UnnamedValues;
  /** The exceptions that analyzers threw, for the log. */
  readonly errors: readonly DisplayText[];
  /** Set if the disk was read. */
  readonly disk?: {
    /** The real path of the working directory. */
    readonly directory: string;
    /** A hash of the content of the files that were read. */
    readonly digest: string;
    /** The assessment of the request's own text, which this one extends. */
    readonly textAssessment: Assessment;
  };
}
