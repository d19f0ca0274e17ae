import type { PathOperation } from "../../findings/finding.ts";
import { getParentPath } from "../../text/paths.ts";
import type { Span } from "../../text/span.ts";
import { type ConsequenceContext, findAncestorIn } from "./context.ts";
import { type Exemption, findExemption } from "./exemptions.ts";
import { Inventory } from "./inventory.ts";
import { isProcessPath, LinkResolver } from "./links.ts";
import { describeLoss, LOSS_VERBS, type LossOperation, reportLoss } from "./losses.ts";
import { MAX_FILES, type TargetPaths } from "./target-paths.ts";
import { TEMPORARY_PATH_PREFIX } from "./word-expander.ts";

/** More links than this in one word are reported only if a wildcard does not already cover them. */
const MAX_REPORTED_LINKS = 200;

const EXEMPTION_DESCRIPTIONS: Record<Exemption, string> = {
  "build-output": "ignored build output.",
  temporary: "a fresh temporary path.",
  session: "made in this session.",
};

/** A word of a command, or a path in an edit, with the paths that it names. */
export interface Operand extends Span, TargetPaths {
  /** Raw. */
  subject: string;
}

export function createOperand(path: string, subject: string, { start, end }: Span): Operand {
  return { start, end, subject, paths: [path], globs: [], isComplete: true, isCertain: true };
}

/** Applies file operations to a context, in the order in which they run, and reports what each destroys. */
export class FileOperations {
  readonly links: LinkResolver;
  readonly #context: ConsequenceContext;

  constructor(context: ConsequenceContext) {
    this.links = new LinkResolver(context);
    this.#context = context;
  }

  /** Reports the links in `operand`, and returns its real paths. It is marked incomplete if one cannot be resolved. */
  resolveOperand(operand: Operand, operation: PathOperation, followsLink: boolean): string[] {
    const realPaths = new Set<string>();
    // With a link to the home directory, `link/*` must be judged as `~/*`, and not only by its matches.
    const globTraces = operand.globs.map((glob) => ({ glob, trace: this.links.tracePath(glob, false) }));
    for (const { glob, trace } of globTraces)
      if (trace) this.links.reportTrace(operand, glob, trace, operation);
    let linkCount = 0;
    for (const path of operand.paths) {
      if (isProcessPath(path)) continue;
      if (this.#context.disk.isExpired()) {
        operand.isComplete = false;
        break;
      }
      const trace = this.links.tracePath(path, followsLink);
      if (trace) realPaths.add(trace.realPath);
      else operand.isCertain = false;
      if (trace?.linkTargets.length === 0 || operand.globs.includes(path)) continue;
      const isCoveredByGlob = globTraces.some(
        (glob) => glob.trace?.linkTargets.length === trace?.linkTargets.length,
      );
      if (!isCoveredByGlob || ++linkCount <= MAX_REPORTED_LINKS)
        this.links.reportTrace(operand, path, trace, operation);
    }
    return [...realPaths];
  }

  recordCreation(path: string, isDirectory: boolean): void {
    const { disk, createdPaths } = this.#context;
    // `mkdir -p` creates the missing ancestors too. For a file, they must exist by the time that it is written.
    for (
      let current = path;
      current !== "" && !createdPaths.has(current) && !disk.getStatus(current);
      current = getParentPath(current)
    ) {
      createdPaths.set(current, isDirectory);
      if (!isDirectory || current.startsWith(TEMPORARY_PATH_PREFIX)) break;
    }
  }

  overwriteFiles(operand: Operand, realPaths: string[]): void {
    const context = this.#context;
    const inventory = new Inventory(context);
    inventory.isComplete = operand.isComplete;
    for (const path of realPaths) {
      const status = context.disk.getStatus(path);
      if (
        status?.kind === "file" &&
        status.size > 0 &&
        !findAncestorIn(context.vacatedPaths, path) &&
        !findExemption(context, path)
      )
        inventory.addPath(path);
      const origin = context.moveOrigins.get(path);
      if (origin !== undefined && !context.isDirectory(origin)) inventory.addPath(origin);
      context.moveOrigins.delete(path);
      if (status?.kind === "file") context.vacatedPaths.add(path);
    }
    if (inventory.fileCount > 0 || !inventory.isComplete)
      reportLoss(context, { span: operand, operation: "overwrite", subject: operand.subject, inventory });
  }

  /** Returns whether everything that is deleted is exempt. Without `isRecursive`, a directory is not deleted. */
  deleteFiles(operand: Operand, realPaths: string[], isRecursive: boolean): boolean {
    const context = this.#context;
    const { subject } = operand;
    const inventory = new Inventory(context);
    const exemptions = new Set<Exemption>();
    const origins = this.listMovedOrigins(operand, realPaths);
    let isExempt = operand.isCertain && realPaths.length > 0 && origins.length === 0;
    let existingCount = 0;
    inventory.isComplete = operand.isComplete && !origins.includes(undefined);
    for (const path of realPaths) {
      const kind = context.disk.getStatus(path)?.kind;
      const exemption = inventory.isFull ? undefined : findExemption(context, path);
      if (kind) existingCount++;
      if (exemption) exemptions.add(exemption);
      else if (kind === "directory" && !isRecursive) isExempt = false;
      else {
        isExempt &&= kind === "directory" && context.workspace.sessionPaths.has(path);
        if (!findAncestorIn(context.vacatedPaths, path)) inventory.addPath(path);
        else isExempt = false;
      }
      if (kind !== "directory" || isRecursive) context.vacatedPaths.add(path);
      context.createdLinks.delete(path);
    }
    for (const origin of origins) if (origin !== undefined) inventory.addPath(origin);
    // A directory that the session made is exempt only for as long as the session made all that it holds.
    const ownFileCount = inventory.getPaths("session").length + inventory.getPaths("empty").length;
    isExempt &&=
      inventory.isComplete && inventory.fileCount === ownFileCount && inventory.gitDirectories.length === 0;

    const loss = { span: operand, operation: "delete" as const, subject, inventory };
    const addStatement = (text: string): void =>
      context.addStatement(operand, LOSS_VERBS.delete, { name: subject }, `: ${text}`);
    const [firstPath] = realPaths;
    if (realPaths.length === 1 && context.disk.getStatus(firstPath!)?.kind === "link") {
      const target = context.disk.resolvePath(firstPath!);
      const targetParts = target === undefined ? [] : [", not ", { name: context.formatPath(target) }];
      context.addStatement(
        operand,
        LOSS_VERBS.delete,
        { name: subject },
        ": only the symbolic link",
        ...targetParts,
        ".",
      );
    } else if (inventory.fileCount + inventory.gitDirectories.length > 0 || !inventory.isComplete)
      reportLoss(context, loss);
    else if (isExempt && exemptions.size > 0) addStatement(EXEMPTION_DESCRIPTIONS[[...exemptions][0]!]);
    else if (existingCount === 0 && firstPath !== undefined)
      addStatement(operand.globs.length > 0 ? "nothing matches it now." : "it does not exist now.");
    else if (isRecursive && firstPath !== undefined) describeLoss(context, loss);
    return isExempt;
  }

  /** Lists where the content is now that earlier commands move into what `operand` names. */
  listMovedOrigins({ globs }: Operand, realPaths: string[]): (string | undefined)[] {
    const { moveOrigins, disk } = this.#context;
    if (moveOrigins.size === 0) return [];
    // A glob is expanded against the present disk, so it misses what is yet to be moved.
    const globRoots = globs
      .map((glob) => getParentPath(glob.slice(0, glob.search(/[*?[]/) + 1)))
      .map((root) => disk.resolvePath(root) ?? root);
    const paths = new Set([...realPaths, ...globRoots].slice(0, MAX_FILES));
    const origins = [...moveOrigins]
      .filter(([destination]) => findAncestorIn(paths, destination))
      .map(([, origin]) => origin);
    for (const path of paths) {
      const destination = findAncestorIn(moveOrigins, getParentPath(path));
      const origin = destination && moveOrigins.get(destination);
      if (destination) origins.push(origin && origin + path.slice(destination.length));
    }
    return origins;
  }

  reportUnknownTarget(span: Span, subject: string, operation: LossOperation): void {
    const heading = operation === "delete" ? LOSS_VERBS.delete : "May overwrite ";
    this.#context.addStatement(
      span,
      heading,
      { name: subject },
      ": its location is only known when it runs, so it was not checked.",
    );
  }
}
