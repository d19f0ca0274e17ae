import { findDisplayMasks } from "../../display/secrets/masks.ts";
import { MIN_REPEATED_LENGTH } from "../../display/secrets/repeats.ts";
import { type AnalysisOptions, listMaskedValues, type TextAnalysis } from "../../inspect/text-analysis.ts";
import { getFileFormat } from "../../languages/formats/formats.ts";
import { mergeNonEmptySpans, overlapsAny } from "../../text/span.ts";
import { collectWords, type CredentialReads } from "../credential-reads.ts";
import { isProjectFile } from "../project-files.ts";
import type { RequestWorkspace } from "../../workspace/disk.ts";
import type { PathContext } from "../../analysis/paths/path-normalization.ts";
import type { Step } from "./definition.ts";
import type { FollowedScript } from "./follow-scripts.ts";

const MAX_KNOWN_VALUES = 64;

export interface ScriptEnvironment {
  /** Its disk is that of `credentialReads`. */
  workspace: RequestWorkspace;
  credentialReads: CredentialReads;
  pathContext: PathContext;
  /** The variables that the request sets. */
  variables: Record<string, string>;
  analyzeText: (text: string, options: Omit<AnalysisOptions, "reveal">) => TextAnalysis;
}

/** A secret may reach a script as an argument, or through a variable, without the name that identifies it. */
export class ScriptSecrets {
  readonly #environment: ScriptEnvironment;
  readonly #requestText: string;
  readonly #knownValues: Set<string>;
  readonly #scannedSources = new Set<string>();
  #requestWords: Set<string> | undefined;

  constructor(request: TextAnalysis, environment: ScriptEnvironment) {
    this.#environment = environment;
    this.#requestText = `${request.source.text} ${environment.workspace.cwd}`;
    this.#knownValues = new Set(listMaskedValues(request));
  }

  /** Analyzes `step` with every secret that may have reached it masked. */
  analyzeStep(step: Step, { cwd, path, shellState, variableSources = [] }: FollowedScript): TextAnalysis {
    const { credentialReads, pathContext, analyzeText } = this.#environment;
    for (const text of variableSources.filter((candidate) => !this.#scannedSources.has(candidate))) {
      this.#scannedSources.add(text);
      for (const value of listSecretValues(text, path)) this.#knownValues.add(value);
    }
    const knownValues = [...new Set([...this.#knownValues, ...credentialReads.listSecretValues()])]
      .filter((value) => value.length >= MIN_REPEATED_LENGTH && step.text.includes(value))
      .slice(0, MAX_KNOWN_VALUES);
    const options = {
      language: step.language,
      isFollowed: true,
      pathContext: { ...pathContext, cwd, shellState },
      knownValues,
    };
    const textAnalysis = analyzeText(step.text, options);
    for (const value of listMaskedValues(textAnalysis)) this.#knownValues.add(value);
    const dataValues = credentialReads.isCredentialFile(path) ? listDataValues(textAnalysis) : [];
    return dataValues.length > 0
      ? analyzeText(step.text, { ...options, knownValues: [...knownValues, ...dataValues] })
      : textAnalysis;
  }

  /** Whether the text of `script` may be sent to a chat. */
  isShareable({ kind, path, steps, isNewContent }: FollowedScript): boolean {
    const { workspace, credentialReads } = this.#environment;
    const text = steps.map((step) => step.text).join("\n");
    // New content may be a copy of any file.
    if (isNewContent) return [...collectWords(text)].every((word) => this.#getRequestWords().has(word));
    return (
      kind !== "file" &&
      isProjectFile(workspace, path) &&
      !credentialReads.mayHoldValues(text, this.#getRequestWords())
    );
  }

  /** Lists the values of the credential files that were read. */
  listValues(): string[] {
    const { credentialReads } = this.#environment;
    return [
      ...credentialReads.listSecretValues(),
      ...credentialReads.listPrivateValues(this.#getRequestWords()),
    ];
  }

  #getRequestWords(): Set<string> {
    return (this.#requestWords ??= collectWords(this.#requestText));
  }
}

/** Lists the assigned values that the storage level takes for secrets, unless they may be run or name a target. */
function listDataValues({ analysis, getStorageMasks }: TextAnalysis): string[] {
  if (!analysis?.graph || !analysis.isParsed) return [];
  const executableSpans = mergeNonEmptySpans(analysis.executableSpans);
  return analysis.graph.assignments
    .map(({ value }) => value)
    .filter(
      (value) =>
        value.isStatic && overlapsAny(getStorageMasks(), value) && !overlapsAny(executableSpans, value),
    )
    .map(({ text }) => text)
    .filter((text) => text.length >= MIN_REPEATED_LENGTH)
    .slice(0, MAX_KNOWN_VALUES);
}

function listSecretValues(text: string, path: string): string[] {
  return findDisplayMasks(text, [], { format: getFileFormat(path, "whole") })
    .map(({ start, end }) => text.slice(start, end))
    .filter((value) => value.length >= MIN_REPEATED_LENGTH);
}
