import type { TestOperands } from "../programs/rule-spec.ts";
import type { DataFlowGraph } from "../analysis/graph/data-flow-graph.ts";
import type { PathContext } from "../analysis/paths/path-normalization.ts";
import type { Finding } from "../findings/finding.ts";
import type { MaskingRegions } from "../text/masking-regions.ts";
import type { ProseRegion } from "../text/prose-region.ts";
import type { Span } from "../text/span.ts";
import type { SyntaxToken } from "../text/syntax-token.ts";

/** A program, path or host. `name` is raw text with its quoting removed; expansions stay as written. */
export interface NamedReference extends Span {
  name: string;
}

/** A simple command whose words are statically known, except for glob matches. */
export interface StaticCommand {
  program: string;
  args: string[];
  /** The indexes of the arguments in which the shell expands `*` and `?`. */
  globs?: number[];
  /** The variables that are set for this command, each as `NAME=value`. */
  assignments?: string[];
  /** The files to which its output is redirected. */
  outputFiles?: string[];
  /** Its standard input is a here-document or here-string of literal text. */
  hasLiteralInput?: true;
  /** The operator between it and the previous command. A line break counts as `;`. */
  precedingOperator?: "&&" | "||" | ";" | "|";
  /** Set once the disk is read, if it starts a task or a script. */
  taskReview?: TaskReview;
}

/** How the followed body of a command compares with the named rules. Each excess is one clause of raw text. */
export interface TaskReview {
  /** Why neither the rule for tasks nor that for formatters covers it. */
  excess?: string;
  /** Why the rule for formatters does not. */
  formatExcess?: string;
  /** The definition of a task was read, as opposed to only a script file. */
  isFollowed?: true;
  /** What the test runner in the body does with an operand, if there is a known one. */
  testOperands?: TestOperands;
}

/** The static analysis of a script. All spans, including those in nested scripts, index the top-level text. */
export interface ScriptAnalysis extends MaskingRegions {
  /** False if any part, including a nested script, failed to parse. `findings` then reports the failure. */
  isParsed: boolean;
  /** Every occurrence, in order of appearance. */
  programs: NamedReference[];
  writes: NamedReference[];
  deletes: NamedReference[];
  hosts: NamedReference[];
  findings: Finding[];
  /** Sorted and disjoint. */
  tokens: SyntaxToken[];
  /** Data that may be executed or name a target, such as the value of a variable given to `eval`. */
  executableSpans: Span[];
  /** Lists the arguments that are prose, such as a commit message. Set only for a shell script that was fully parsed. */
  listProseRegions?: () => ProseRegion[];
  /** Set only if the script consists of static commands joined by `&&`, `||`, `;`, `|` or line breaks. */
  staticCommands?: StaticCommand[];
  /** The exception behind an `analysis-failed` finding. Its message may quote the script. */
  error?: unknown;
  /** For the analyses that also consult the disk. */
  graph?: DataFlowGraph;
}

export interface LanguageAnalyzer {
  /** The values of a request's `language` that select it, in lower case. */
  names: readonly string[];
  /** Pure and synchronous. `analyzeScript` turns an exception into a finding. */
  analyze: (text: string, pathContext: PathContext) => ScriptAnalysis;
}

/** Returns the analysis of a `text` that could not be analyzed at all, for the reason in `finding`. */
export function createUnparsedAnalysis(text: string, finding: Finding): ScriptAnalysis {
  const fullSpan = { start: 0, end: text.length };
  return {
    isParsed: false,
    literals: [],
    names: [],
    unparsedSpans: [fullSpan],
    listWords: () => [],
    programs: [],
    writes: [],
    deletes: [],
    hosts: [],
    findings: [{ ...finding, ...fullSpan }],
    tokens: [],
    executableSpans: [],
  };
}
