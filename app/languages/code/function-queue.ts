import type { Call } from "./call-spec.ts";

/** A longer function is evaluated once, with unknown arguments. */
const MAX_SPECIALIZED_LENGTH = 3000;
const BASE_BUDGET = 10_000;

interface Definition<Body> {
  body: Body;
  length: number;
  isCalled: boolean;
  /** It may be called with arguments that are not known. */
  isEscaped: boolean;
  hasGenericRun: boolean;
}

/**
 * Orders the evaluation of function bodies. A short function is evaluated for each call, so that a wrapper such as
 * `run("git", …)` is judged by its arguments. Every other function is evaluated once, with unknown arguments.
 */
export class FunctionQueue<Body> {
  readonly #definitions: Definition<Body>[] = [];
  readonly #calls: { body: Body; call?: Call }[] = [];
  readonly #pendingIndexes: number[] = [];
  /** The number of characters that may still be evaluated for individual calls. */
  #budget: number;

  constructor(textLength: number) {
    this.#budget = BASE_BUDGET + textLength;
  }

  /** Returns the index of the new definition. */
  define(body: Body, length: number): number {
    const index =
      this.#definitions.push({ body, length, isCalled: false, isEscaped: false, hasGenericRun: false }) - 1;
    this.#pendingIndexes.push(index);
    return index;
  }

  addCall(index: number, call: Call): void {
    const definition = this.#definitions[index]!;
    const { body, length } = definition;
    const hasArguments = call.args.length + call.keywords.size > 0;
    if (!hasArguments || length > Math.min(MAX_SPECIALIZED_LENGTH, this.#budget))
      return this.markEscaped(index);
    this.#budget -= length;
    definition.isCalled = true;
    this.#calls.push({ body, call });
  }

  markEscaped(index: number): void {
    this.#definitions[index]!.isEscaped = true;
    this.#pendingIndexes.push(index);
  }

  /** Later definitions come first, since they usually call the earlier ones. */
  takeNext(): { body: Body; call?: Call } | undefined {
    if (this.#calls.length > 0) return this.#calls.pop();
    for (let index = this.#pendingIndexes.pop(); index !== undefined; index = this.#pendingIndexes.pop()) {
      const definition = this.#definitions[index]!;
      if (definition.hasGenericRun || (definition.isCalled && !definition.isEscaped)) continue;
      definition.hasGenericRun = true;
      return { body: definition.body };
    }
    return undefined;
  }
}
