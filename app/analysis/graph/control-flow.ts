// The order in which a script's commands run, and which of them may be skipped or repeated.
import type { DirectoryChange, Invocation, Target } from "./model.ts";

export interface Block {
  type: "block";
  /**
   * `command` holds one simple command and what that starts. `sequence` always runs, up to its first guard.
   * `deferred` may also run after any later command, as a trap or a background job does.
   */
  kind: "command" | "sequence" | "conditional" | "loop" | "deferred" | "function";
  steps: Step[];
  /** The name of a function. */
  name?: string;
  /** The working directory at its start. */
  directoryChange: DirectoryChange | undefined;
  /** It ends in another working directory. */
  changesDirectory: boolean;
}

/** A range of the graph's invocations, and one of its targets. */
export interface Segment {
  type: "segment";
  invocationStart: number;
  invocationEnd: number;
  targetStart: number;
  targetEnd: number;
}

/** The rest of the block runs only if the preceding command succeeded. `invocation` is set if that is a simple one. */
export interface Guard {
  type: "guard";
  invocation: Invocation | undefined;
  /** If it fails, the shell exits instead of continuing after the block. */
  exitsOnFailure: boolean;
}

export type Step = Block | Segment | Guard;

interface Recording {
  readonly invocations: Invocation[];
  readonly targets: Target[];
  directoryChange: DirectoryChange | undefined;
}

/** Groups the invocations and targets of `recording` into blocks, while they are being recorded. */
export class ControlFlow {
  /** The start offsets of the expansions whose variable the script may not have assigned by then. */
  readonly unassignedExpansionStarts = new Set<number>();
  /** `set -e` is in effect. */
  exitsOnError = false;
  readonly #recording: Recording;
  readonly #root = createBlock("sequence", undefined);
  #block = this.#root;
  /** The variables that are certain to be assigned at this point. */
  readonly #assignedNames = new Set<string>();
  #blockNames: string[] = [];
  /** The number of open blocks, other than simple commands. */
  #depth = 0;
  #invocationCount = 0;
  #targetCount = 0;

  constructor(recording: Recording) {
    this.#recording = recording;
  }

  get isAtTopLevel(): boolean {
    return this.#depth === 0;
  }

  getRoot(): Block {
    this.#endSegment();
    return this.#root;
  }

  /** Returns a new block, which holds what `recordSteps` records. */
  recordBlock(kind: Block["kind"], recordSteps: () => void): Block {
    this.#endSegment();
    const outerBlock = this.#block;
    const outerNames = this.#blockNames;
    const block = createBlock(kind, this.#recording.directoryChange);
    outerBlock.steps.push(block);
    this.#block = block;
    const isScope = kind !== "command";
    if (isScope) this.#blockNames = [];
    this.#depth += Number(isScope);
    try {
      recordSteps();
    } finally {
      this.#endSegment();
      block.changesDirectory = block.directoryChange !== this.#recording.directoryChange;
      this.#depth -= Number(isScope);
      if (isScope) for (const name of this.#blockNames) this.#assignedNames.delete(name);
      this.#block = outerBlock;
      this.#blockNames = outerNames;
    }
    return block;
  }

  recordGuard(invocation: Invocation | undefined, exitsOnFailure = false): void {
    this.#endSegment();
    this.#block.steps.push({ type: "guard", invocation, exitsOnFailure });
  }

  /** Records that the variable `name` has a value for the rest of the current block. */
  recordAssignment(name: string): void {
    if (!this.#assignedNames.has(name)) this.#blockNames.push(name);
    this.#assignedNames.add(name);
  }

  recordExpansion(name: string, start: number): void {
    if (!this.#assignedNames.has(name)) this.unassignedExpansionStarts.add(start);
  }

  #endSegment(): void {
    const invocationEnd = this.#recording.invocations.length;
    const targetEnd = this.#recording.targets.length;
    if (invocationEnd === this.#invocationCount && targetEnd === this.#targetCount) return;
    this.#block.steps.push({
      type: "segment",
      invocationStart: this.#invocationCount,
      invocationEnd,
      targetStart: this.#targetCount,
      targetEnd,
    });
    this.#invocationCount = invocationEnd;
    this.#targetCount = targetEnd;
  }
}

function createBlock(kind: Block["kind"], directoryChange: DirectoryChange | undefined): Block {
  return { type: "block", kind, steps: [], directoryChange, changesDirectory: false };
}
