/** What the window is given about the content of a file that changed between two checkpoints. */
import type { DisplayText } from "../display/display-text.ts";
import type { FormattedFinding } from "../display/format-finding.ts";

/** The lines of a larger file are not compared. */
export const MAX_COMPARED_BYTES = 2 * 1024 * 1024;

export interface DependencyView {
  name: DisplayText;
  /** Its version or source as the manifest has it. Empty if it has none. */
  version: DisplayText;
}

export interface FileChangeSummary {
  /** Both are 0 if its lines were not compared, and for a credential file. */
  addedCount: number;
  removedCount: number;
  /** The cautions and dangers in its name and in the text that was added. */
  findings: Pick<FormattedFinding, "code" | "severity" | "message">[];
  /** What this manifest did not have before, or now gets from another source. */
  dependencies: DependencyView[];
  isCredentialFile: boolean;
  /** A sentence that says what was not compared, and why. The diff has it too. */
  problem?: DisplayText;
}
