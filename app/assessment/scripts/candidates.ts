// What depends on something that is only known at run time is computed once for each possibility.
import type { CallContext, Choose, Definition, TaskContext } from "./definition.ts";

/** The most candidates of one value or one call. */
export const MAX_CANDIDATES = 16;

/** Calls `compute` for each combination of the choices that it makes, starting with those nearest to the first. */
export function enumerateCandidates<Result>(compute: (choose: Choose) => Result): {
  results: Result[];
  isComplete: boolean;
} {
  const queue = [new Map<unknown, number>()];
  const results: Result[] = [];
  let isComplete = true;
  for (const decisions of queue)
    results.push(
      compute((key, options) => {
        if (!decisions.has(key)) {
          for (
            let index = 1;
            index < options.length && (isComplete &&= queue.length < MAX_CANDIDATES);
            index++
          )
            queue.push(new Map(decisions).set(key, index));
          decisions.set(key, 0);
        }
        return options[decisions.get(key)!]!;
      }),
    );
  return { results, isComplete };
}

/** Returns the definitions of every candidate of the call `subject`, merged in the order in which they run. */
export function resolveCandidates(
  subject: string,
  report: CallContext["report"],
  resolve: (context: Pick<TaskContext, "choose" | "report">) => Definition[],
): Definition[] {
  const { results, isComplete } = enumerateCandidates((choose) => {
    const reports: Parameters<CallContext["report"]>[] = [];
    return { definitions: resolve({ choose, report: (...args) => void reports.push(args) }), reports };
  });
  const merged = results.map(({ definitions }) => definitions).reduce(mergeDefinitions);
  for (const { definitions, reports } of results)
    for (const args of reports)
      // A candidate that selects no task is an error of the runner, and runs nothing.
      if (args[0] !== "task-missing" || definitions.length > 0 || merged.length === 0) report(...args);
  if (!isComplete) report("task-many-candidates", subject);
  return merged;
}

/** Inserts each of `others` that is new before the next one that `definitions` has too. */
function mergeDefinitions(definitions: Definition[], others: Definition[]): Definition[] {
  const knownByKey = new Map(definitions.toReversed().map((definition) => [getKey(definition), definition]));
  const predecessors = new Map<Definition, Definition[]>();
  let pending: Definition[] = [];
  for (const other of others) {
    const known = knownByKey.get(getKey(other));
    if (!known) {
      pending.push(other);
      continue;
    }
    predecessors.set(known, [...(predecessors.get(known) ?? []), ...pending]);
    pending = [];
    const variables = new Map(known.shellState.variables);
    for (const [name, value] of other.shellState.variables)
      if (variables.get(name) !== value) variables.set(name, undefined);
    known.shellState = { ...known.shellState, variables };
  }
  return [...definitions.flatMap((known) => [...(predecessors.get(known) ?? []), known]), ...pending];
}

function getKey({ name, path, cwd, steps, shellState }: Definition): string {
  const texts = steps.map(({ text, definedText }) => definedText ?? text);
  const text = texts.join("\n");
  const usedVariables = [...shellState.variables].filter(([variable]) => text.includes(variable));
  return JSON.stringify([name, path, cwd, texts, usedVariables]);
}
