import type { PathContext } from "../analysis/paths/path-normalization.ts";
import { type Access, assessPath } from "../analysis/paths/path-rules.ts";
import type { DisplayText } from "../display/display-text.ts";
import type { Input } from "../display/source.ts";
import type { Finding } from "../findings/finding.ts";
import { listRepeatableValues, redactForStorage } from "../inspect/storage.ts";
import { type AnalysisOptions, analyzeText, type TextAnalysis } from "../inspect/text-analysis.ts";
import type { ApprovalRequest } from "../protocol/request.ts";
import type { AssessmentOptions } from "./assessment.ts";

/** A path that is displayed as `name`, and the findings for accessing it. */
export interface AssessedPath {
  name: TextAnalysis;
  findings: Finding[];
}

/** Analyzes the texts of one request, and collects their secrets and the analyzers' exceptions. */
export class TextAnalyzer {
  readonly pathContext: PathContext;
  readonly reveal: boolean;
  readonly secrets = new Set<string>();
  readonly errors: DisplayText[] = [];

  constructor(
    { remote, cwd }: Pick<ApprovalRequest, "remote" | "cwd">,
    { pathContext, reveal = false }: AssessmentOptions,
  ) {
    this.pathContext = remote ? { cwd: cwd ?? "" } : { ...pathContext, cwd };
    this.reveal = reveal;
  }

  analyzeText(input: Input, options: Omit<AnalysisOptions, "reveal"> = {}): TextAnalysis {
    const textAnalysis = analyzeText(input, {
      ...options,
      pathContext: options.pathContext ?? this.pathContext,
      reveal: this.reveal,
    });
    const error = textAnalysis.analysis?.error;
    if (error !== undefined) this.addError(error);
    this.addSecrets(listRepeatableValues(textAnalysis.source.text, textAnalysis.getStorageMasks()));
    return textAnalysis;
  }

  analyzePath(path: string, access: Access, name = path): AssessedPath {
    return { name: this.analyzeText(name), findings: this.findPathRisks(path, access) };
  }

  findPathRisks(path: string, operation: Access | "possible-write"): Finding[] {
    const access = operation === "possible-write" ? "write" : operation;
    return assessPath(path, access, this.pathContext).map((finding) => ({ ...finding, operation }));
  }

  addSecrets(values: readonly string[]): void {
    for (const value of values) this.secrets.add(value);
  }

  addError(error: unknown): void {
    this.errors.push(redactForStorage(String((error as Error).stack ?? error)));
  }
}
