import { createFinding } from "../../findings/finding.ts";
import { hasBehavior } from "../../programs/conditions.ts";
import type { Behavior } from "../../programs/program-spec.ts";
import { getBaseName } from "../../text/paths.ts";
import { listEffects } from "../../analysis/effects/effects.ts";
import { selectArguments } from "../../analysis/effects/argument-selection.ts";
import type { Invocation, ShellWord, Target } from "../../analysis/graph/model.ts";
import { type ConsequenceContext, findAncestorIn } from "./context.ts";
import { applyCopy, recordMove } from "./copies.ts";
import { findExemption, isCompiledFile } from "./exemptions.ts";
import type { FileOperations, Operand } from "./file-operations.ts";
import type { FileSpan } from "./report.ts";
import type { TargetResolver } from "./target-paths.ts";

const MAX_DIRECTORY_CHANGES = 16;

/** Translates the file targets of a shell script into file operations. */
export class ShellTargets {
  readonly #context: ConsequenceContext;
  readonly #files: FileOperations;
  readonly #resolver: TargetResolver;
  /** By the offset of each deleted word. Undefined if it may name a directory for one of its commands. */
  readonly #fileSpans = new Map<number, FileSpan | undefined>();

  constructor(context: ConsequenceContext, files: FileOperations, resolver: TargetResolver) {
    this.#context = context;
    this.#files = files;
    this.#resolver = resolver;
  }

  /** Returns whether `target` deletes or overwrites nothing but exempt files. */
  applyTarget(target: Target): boolean {
    const { access, value, invocation, location } = target;
    const directory = location ? undefined : this.#resolver.resolveDirectory(target.directoryChange);
    const operand = this.#resolveOperand(value, directory, target.pathSyntax);
    if (access === "delete") {
      this.#recordFileSpan(target, operand);
      return this.#applyDeletion(target, operand);
    }
    if (access === "write") {
      const isExempt =
        operand !== undefined && this.#hasNothingToLose(operand) && this.#isHarmlessIfCdIsSkipped(target);
      this.#applyWrite(target, operand, directory);
      return isExempt;
    }
    if (operand) {
      const isMove = invocation !== undefined && hasBehavior(invocation, "moves");
      if (!invocation || !hasBehavior(invocation, "creates-symbolic-link"))
        this.#files.resolveOperand(operand, isMove ? "move" : "read", !isMove);
    }
    return false;
  }

  /** Lists the deleted words that name no directory. */
  listFileSpans(): FileSpan[] {
    return [...this.#fileSpans.values()].flatMap((span) => span ?? []);
  }

  #recordFileSpan(target: Target, operand: Operand | undefined): void {
    const { start, end } = target.value;
    const isFileOrAbsent = (path: string): boolean => this.#getKind(path) !== "other";
    const namesOnlyFiles =
      operand !== undefined &&
      operand.isCertain &&
      operand.isComplete &&
      !target.invocation?.argumentSource &&
      (!this.#fileSpans.has(start) || this.#fileSpans.get(start) !== undefined) &&
      operand.paths.every(isFileOrAbsent) &&
      operand.paths.some((path) => this.#getKind(path) !== "absent") &&
      this.#holdsIfCdIsSkipped(target, isFileOrAbsent);
    if (!namesOnlyFiles) return void this.#fileSpans.set(start, undefined);
    const hasLink = operand.paths.some((path) => this.#getKind(path) === "link");
    const findingType = operand.globs.length > 0 ? "deletes-glob" : hasLink ? "deletes-link" : "deletes-file";
    this.#fileSpans.set(start, { start, end, findingType });
  }

  /** `other` is a directory, or a path that earlier commands may have made one. */
  #getKind(path: string): "file" | "link" | "absent" | "other" {
    const { disk, vacatedPaths, moveOrigins, createdPaths } = this.#context;
    const realPath = disk.isExpired() ? undefined : this.#files.links.tracePath(path, false)?.realPath;
    if (
      realPath === undefined ||
      findAncestorIn(vacatedPaths, realPath) ||
      findAncestorIn(moveOrigins, realPath)
    )
      return "other";
    const kind = disk.getStatus(realPath)?.kind;
    if (kind) return kind === "directory" ? "other" : kind;
    return findAncestorIn(createdPaths, realPath) ? "other" : "absent";
  }

  #resolveOperand(
    word: ShellWord,
    directory: string | undefined,
    pathSyntax?: Target["pathSyntax"],
  ): Operand | undefined {
    const paths = this.#resolver.resolvePaths(word, directory, pathSyntax);
    return paths && { ...paths, start: word.start, end: word.end, subject: word.text };
  }

  #hasNothingToLose({ paths, isCertain, isComplete }: Operand): boolean {
    return (
      isCertain && isComplete && paths.length > 0 && paths.every((path) => this.#isDisposable(path, true))
    );
  }

  /** Whether `path` is absent or exempt, and no earlier command moves a file there. */
  #isDisposable(path: string, followsLink: boolean): boolean {
    const context = this.#context;
    const realPath = context.disk.isExpired()
      ? undefined
      : this.#files.links.tracePath(path, followsLink)?.realPath;
    if (realPath === undefined || findAncestorIn(context.moveOrigins, realPath)) return false;
    return !context.disk.getStatus(realPath) || findExemption(context, realPath) !== undefined;
  }

  #applyWrite(target: Target, operand: Operand | undefined, directory: string | undefined): void {
    const { value, invocation } = target;
    const files = this.#files;
    const behaves = (behavior: Behavior): boolean =>
      invocation !== undefined && hasBehavior(invocation, behavior);
    const replacesContent = invocation ? behaves("replaces-content") : target.replacesContent;
    if (!operand)
      return replacesContent ? files.reportUnknownTarget(value, value.text, "overwrite") : undefined;
    if (invocation && behaves("copies") && !behaves("creates-directory")) {
      const sources = listSources(invocation).map((word) => this.#resolveOperand(word, directory));
      if (invocation.argumentSource) sources.push(undefined);
      // Of the words that braces or a glob make of the last operand, only the last is the destination.
      if (value.isStatic && value === invocation.operands.at(-1) && operand.paths.length > 1) {
        sources.push({ ...operand, paths: operand.paths.slice(0, -1) });
        operand.paths = operand.paths.slice(-1);
      }
      if (sources.length === 0) return;
      return applyCopy(this.#context, files, { invocation, directory, sources, destination: operand });
    }
    const realPaths = files.resolveOperand(operand, "write", true);
    const isRebuilt = (path: string): boolean => behaves("compiles") && isCompiledFile(this.#context, path);
    if (replacesContent)
      files.overwriteFiles(
        operand,
        realPaths.filter((path) => !isRebuilt(path)),
      );
    if (target.movedFrom) {
      const [source, otherSource] =
        this.#resolveOperand(target.movedFrom, directory, target.pathSyntax)?.paths ?? [];
      const realSource = source && !otherSource ? files.links.tracePath(source, false)?.realPath : undefined;
      for (const path of realPaths) {
        const isIntoDirectory = realSource && this.#context.isDirectory(path);
        recordMove(
          this.#context,
          realSource,
          isIntoDirectory ? `${path}/${getBaseName(realSource)}` : path,
          true,
        );
      }
      return;
    }
    if (invocation && !replacesContent && !behaves("creates-directory") && !behaves("creates-file")) return;
    if (operand.globs.length === 0)
      for (const path of realPaths) files.recordCreation(path, behaves("creates-directory"));
  }

  #applyDeletion(target: Target, operand: Operand | undefined): boolean {
    const { value, invocation, searchExtent } = target;
    const context = this.#context;
    const files = this.#files;
    const behaves = (behavior: Behavior): boolean =>
      invocation !== undefined && hasBehavior(invocation, behavior);
    if (behaves("deletes-only-empty-directories") || invocation?.commands.at(-1)!.repositoryEffects)
      return false;
    if (!operand) {
      files.reportUnknownTarget(value, value.text, "delete");
      // Like `xargs rm`, it deletes a list of files that the text does not show.
      if (!behaves("deletes-recursively") && /^(?:\$\(|`)/.test(value.text) && value.fragments.length === 1)
        context.addFinding(
          value,
          createFinding("unchecked-loss", { subject: value.text, operation: "delete" }),
        );
      return false;
    }
    const realPaths = files.resolveOperand(operand, searchExtent === "some" ? "mention" : "delete", false);
    if (behaves("moves-to-trash")) return false;
    let isExempt: boolean;
    if (searchExtent === "some") {
      isExempt =
        operand.isCertain &&
        operand.isComplete &&
        realPaths.length > 0 &&
        realPaths.every((path) => findExemption(context, path));
      isExempt &&= files.listMovedOrigins(operand, realPaths).length === 0;
      if (!isExempt)
        context.addStatement(
          value,
          "Deletes what a search of ",
          { name: value.text },
          " finds: the matches were not checked.",
        );
    } else
      isExempt = files.deleteFiles(
        operand,
        realPaths,
        !invocation || searchExtent === "all" || behaves("deletes-recursively"),
      );
    // `xargs` adds operands, and the finding for this one is all that covers them.
    const hasSuppliedOperands = invocation?.argumentSource !== undefined && !searchExtent;
    return isExempt && !hasSuppliedOperands && this.#isHarmlessIfCdIsSkipped(target);
  }

  /** A `cd` may be conditional or run in a subshell, so an exemption must also hold in each earlier directory. */
  #isHarmlessIfCdIsSkipped(target: Target): boolean {
    return this.#holdsIfCdIsSkipped(target, (path) => this.#isDisposable(path, target.access === "write"));
  }

  #holdsIfCdIsSkipped(
    { value, directoryChange, pathSyntax }: Target,
    predicate: (path: string) => boolean,
  ): boolean {
    for (let change = directoryChange, count = 0; change; change = change.previous) {
      const paths = this.#resolver.resolvePaths(
        value,
        this.#resolver.resolveDirectory(change.previous),
        pathSyntax,
      );
      if (++count > MAX_DIRECTORY_CHANGES || !paths?.isComplete || !paths.paths.every(predicate))
        return false;
    }
    return true;
  }
}

function listSources(invocation: Invocation): ShellWord[] {
  return listEffects(invocation).flatMap((effect) =>
    effect.access === "read" ? selectArguments(effect, invocation) : [],
  );
}
