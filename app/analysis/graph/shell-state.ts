import { type DataFlowGraph, POSITIONAL_VARIABLE } from "./data-flow-graph.ts";
import { createStream, type FlowNode } from "./model.ts";
import { createFragment, createWord } from "./shell-words.ts";

/** The value of an argument or variable, or undefined if it is set but only known at run time. */
export type ShellValue = string | undefined;

/** What a shell script starts with. */
export interface ShellState {
  /** The value of `$0`. */
  programPath?: string;
  /** The value of `$BASH_SOURCE`, which differs from `$0` in a sourced file. */
  sourcePath?: string;
  args?: readonly ShellValue[];
  variables: ReadonlyMap<string, ShellValue>;
}

/** Syntax after which `$1` may be something other than the script's first argument. */
export const REBINDS_ARGUMENTS = /\bshift\b|\bset\s+--|\(\s?\)|\bfunction\s|sh\s+-\w{0,4}c\b/;

/** Adds `state` to the empty `graph` of the script `text`. The words have an empty span. */
export function applyShellState(graph: DataFlowGraph, state: ShellState, text: string): void {
  const { programPath, sourcePath, args = [], variables } = state;
  const defineParameter = (name: string, value: ShellValue): void =>
    void graph.variables.set(name, createStream([createValueNode(value)]));
  for (const [name, value] of variables) if (text.includes(name)) defineVariable(graph, name, value);
  if (programPath) defineParameter("0", programPath);
  if (sourcePath) defineParameter("BASH_SOURCE", sourcePath);
  graph.getVariable(POSITIONAL_VARIABLE).from.push(...args.map(createValueNode));
  if (args.length === 0 || REBINDS_ARGUMENTS.test(text)) return;
  for (let index = 0; index < 9; index++) {
    if (index < args.length) defineParameter(String(index + 1), args[index]);
    else graph.variables.set(String(index + 1), createStream());
  }
}

export function defineVariable(graph: DataFlowGraph, name: string, value: ShellValue): void {
  graph.getVariable(name).from.push(createValueNode(value));
}

function createValueNode(value: ShellValue): FlowNode {
  if (value === undefined) return createStream();
  return createWord([createFragment("decoded", value, 0, 0, true)], { start: 0, end: 0 });
}
