// What the tracking of calls needs to know about the effects of a request.
import { listChangedPaths } from "../../app/assessment/operations.ts";
import type { StaticCommand } from "../../app/languages/analyzer.ts";
import { parseReadOnlyInvocation } from "../../app/policy/read-only-invocation.ts";
import { isDialog } from "../../app/protocol/answers.ts";
import type { AssessedRequest } from "./queue.ts";

export interface CallEffects {
  /** They were absent when it was assessed. */
  createdPaths: readonly string[];
  changedPaths: readonly string[];
  /** It may also change files that it does not name. */
  isOpaque: boolean;
  /** A file that appears may be earlier work, as from a stash or another file system. */
  mayBringFiles: boolean;
}

/** Above this size, proving that a command only reads would block the main thread. */
const MAX_PROVED_BYTES = 16 * 1024;
const MAX_PATH_COUNT = 200;

/** Whether the request provably writes to no file. */
export function isReadOnlyCall({ request: { subject, env }, facts, bytes }: AssessedRequest): boolean {
  if (subject.kind === "tool") return subject.readOnly === true;
  if (subject.kind !== "shell") return isDialog(subject);
  const hasEnvironment = Object.keys(env ?? {}).length > 0;
  return !hasEnvironment && bytes <= MAX_PROVED_BYTES && facts.staticCommands?.every(isReader) === true;
}

export function getCallEffects({ request, facts }: AssessedRequest): CallEffects {
  return {
    createdPaths: facts.createdPaths.slice(0, MAX_PATH_COUNT),
    changedPaths: listChangedPaths(facts.operations).slice(0, MAX_PATH_COUNT),
    isOpaque: request.subject.kind !== "edit",
    mayBringFiles: facts.invocations.some(
      ({ program, args }) =>
        program === "mv" || (program === "git" && args.some(({ text }) => text === "stash")),
    ),
  };
}

function isReader({ program, args, assignments = [], outputFiles = [] }: StaticCommand): boolean {
  return (
    assignments.length === 0 &&
    outputFiles.every((path) => path === "/dev/null") &&
    (program === "cd" || parseReadOnlyInvocation(program, args) !== undefined)
  );
}
