// When a definition need not be followed again.
import type { DataFlowGraph } from "../../analysis/graph/data-flow-graph.ts";
import type { Invocation } from "../../analysis/graph/model.ts";
import type { Definition } from "./definition.ts";

/** Whether the caller's graph already holds all of `definition`, as for a here-document that it writes and runs. */
export function isSpelledOut(
  { isNewContent, steps, shellState }: Definition,
  invocation: Invocation,
  graph: DataFlowGraph,
): boolean {
  if (!isNewContent || shellState.args?.length || invocation.name === "source") return false;
  const execution = graph.executions.find(({ executor, via }) => executor === invocation && via === "file");
  return (
    execution?.complete === true &&
    execution.texts.map(({ text }) => text.trim()).join("\n") === steps[0]?.text.trim()
  );
}

/** Two definitions with the same identity do the same, so only the first is shown. */
export function getIdentity({ name, path, cwd, steps, shellState }: Definition): string {
  const { args, variables, programPath } = shellState;
  const shellTexts = steps.filter(({ language }) => language === "bash").map(({ text }) => text);
  const usedVariables = [...variables].filter(([variable]) =>
    shellTexts.some((text) => text.includes(`$${variable}`) || text.includes(`\${${variable}`)),
  );
  const usedArgs = shellTexts.some((text) => /\$\{?[1-9@*]/.test(text)) ? args : [];
  return JSON.stringify([name, path, cwd, steps, usedArgs, usedVariables, programPath]);
}
