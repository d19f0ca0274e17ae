// What no allow rule covers, whatever its pattern. Each function returns one clause of raw text.
import type { AssessmentFacts } from "../assessment/assessment.ts";
import type { InvocationFact } from "../protocol/request-facts.ts";
import { toRelativePath } from "../text/paths.ts";

/** A path is proved harmless on the disk as it is now, which a checkout earlier in the command may replace. */
export function findCheckedOutPath(facts: AssessmentFacts): string | undefined {
  for (const operation of facts.operations)
    if (
      operation.type === "file" &&
      operation.followsCheckout &&
      operation.access !== "delete" &&
      operation.source.step === undefined
    )
      return `an earlier part of the command may change ${operation.subject}`;
  return undefined;
}

/** Finds a credential file that is staged or committed, or says that one could not be ruled out. */
export function findStagingExcess(facts: AssessmentFacts): string | undefined {
  const { operations, invocations, project, reads } = facts;
  // Without the disk, git's commands have no operations.
  const mayStage = ({ program, args }: InvocationFact): boolean =>
    program === "git" && /^(?:add|stage|commit)$/.test(args[args[0]?.text === "-C" ? 2 : 0]?.text ?? "");
  if (!reads && invocations.some(mayStage)) return "which files it stages could not be checked";
  for (const operation of operations) {
    if (operation.type !== "stage") continue;
    const verb = operation.subcommand === "add" ? "stages" : "commits";
    const [path] = operation.credentialPaths;
    if (path !== undefined)
      return `it ${verb} the credential file ${project ? toRelativePath(path, project.directory) : path}`;
    if (operation.certainty === "unknown") return `which files it ${verb} could not be checked`;
  }
  return undefined;
}
