import { ABSENT_DIGEST } from "../../protocol/limits.ts";
import type { Pin, PinSource } from "../../protocol/request-facts.ts";
import { getBaseName } from "../../text/paths.ts";
import type { Disk } from "../../workspace/disk.ts";
import { findGitDirectories, findRepositoryRoot } from "../../workspace/git/discovery.ts";
import type { Overlay } from "../../workspace/overlay.ts";
import { computeDigest } from "../digest.ts";
import type { WalkContext } from "../walk-context.ts";
import type { Definition, TaskContext } from "./definition.ts";
import type { FollowResult } from "./follow-scripts.ts";
import { listAncestors, MAX_MANIFEST_BYTES } from "./script-files.ts";
import type { TaskCall } from "./task-call.ts";

/** The variables that describe the call to a task, and that the project does not set. */
const CALL_VARIABLE =
  /^(?:INIT_CWD|MAKEFLAGS|npm_(?:execpath|package_json|lifecycle_event)|computed_by_\w+)$/;
/** A file's timestamps lag behind the system clock by up to one timer tick. */
const TICK_MS = 10;
/** The timestamp resolution of the coarsest file systems. */
const COARSE_RESOLUTION_MS = 2000;

interface PinGroup {
  label: string;
  parts: Set<string>;
  sources?: Map<string, PinSource>;
}

/** `file` is relative to the working tree. `name` is that of a package script, or empty for the whole file. */
export function toBaselinePin(file: string, name: string, content: string | Uint8Array): Pin {
  return { identity: ["baseline", file, name], digest: computeDigest(content), label: file };
}

/** Collects the pins of one request. Identities and parts are hash inputs, so their formats are persisted. */
export class PinCollector {
  readonly #disk: Disk;
  readonly #overlay: Overlay;
  readonly #root: string;
  readonly #hooksPrefix: string;
  readonly #groups = new Map<string, PinGroup>();
  readonly #fileSources = new Map<string, PinSource[]>();
  readonly #missingSubjects = new Set<string>();
  #unknownPin: Pin | undefined;

  constructor({ disk, overlay, realCwd }: WalkContext) {
    this.#disk = disk;
    this.#overlay = overlay;
    this.#root = findRepositoryRoot(realCwd, disk) ?? realCwd;
    const commonDirectory = findGitDirectories(this.#root, disk)?.commonDirectory;
    this.#hooksPrefix = `${(commonDirectory && disk.resolvePath(commonDirectory)) ?? `${this.#root}/.git`}/hooks/`;
  }

  /** Paths are relative to the working tree, so that the worktrees of a repository share their pins. */
  relativize(text: string): string {
    return text.replaceAll(this.#hooksPrefix, ".git/hooks/").replaceAll(`${this.#root}/`, "");
  }

  /** Adds `part` to the digest of the pin `identity`. A pin with no part is absent. */
  addPart(identity: string[], label: string, part?: string, sources?: PinSource[]): void {
    const key = JSON.stringify(identity);
    const group = this.#groups.get(key) ?? { label, parts: new Set<string>() };
    this.#groups.set(key, group);
    if (part !== undefined) group.parts.add(part);
    if (sources) group.sources ??= new Map();
    for (const source of sources ?? []) group.sources!.set(source.baseline.identity.join("\0"), source);
  }

  /** Records that the content of `path` will not be known when it runs. `reason` completes a sentence about it. */
  addUnknownFile(path: string, reason: string): void {
    this.#unknownPin ??= { identity: [], digest: "", label: this.relativize(path), unknownReason: reason };
  }

  /** Pins which definitions `call` selects, and the shells, `settings` and variables with which they run. */
  addTaskCall(call: TaskCall, definitions: Definition[], settings: string[], context: TaskContext): void {
    const { runner, names, workspaces, files, selectsAllWorkspaces } = call;
    // A package's manifest holds no setting, and changes with each new dependency.
    const paths = context.files.readPaths.filter((path) => getBaseName(path) !== "package.json");
    const selectors = [names, workspaces, files].map((words) => words.map(({ text }) => text).join(" "));
    const selection = JSON.stringify([selectors, Boolean(selectsAllWorkspaces), call.selection]);
    const identity = ["call", runner.format, this.relativize(`${context.cwd}/`), selection];
    const callSources = runner.format === "turbo" ? this.listSources(paths) : undefined;
    const callLabel = `what ${names.length === 1 ? selectors[0] : "this command"} runs`;
    for (const { kind, name, path, shellState } of definitions) {
      const file = this.relativize(path);
      this.addPart(identity, callLabel, JSON.stringify([file, kind === "file" ? "" : name]), callSources);
      const variables = [...shellState.variables].filter(
        ([variable, value]) =>
          !CALL_VARIABLE.test(variable) &&
          (!context.variables.has(variable) || context.variables.get(variable) !== value),
      );
      const parts = [...settings, ...variables.map((entry) => JSON.stringify(entry))].sort();
      this.addPart(
        ["environment", file, kind === "file" ? "" : name],
        `the shell or environment of ${name} in ${context.files.getDisplayPath(path)}`,
        parts.length > 0 ? this.relativize(parts.join("\n")) : undefined,
        parts.length > 0 ? this.listSources(paths) : undefined,
      );
    }
  }

  /** Pins each followed definition, what runs before and after it, and each absent one. */
  addScripts({ scripts, findings }: Pick<FollowResult, "scripts" | "findings">): void {
    for (const { kind, name, path, displayPath, steps, relation, sourcePaths, ...flags } of scripts) {
      if (kind === "arguments") continue;
      const file = this.relativize(this.#disk.resolvePath(path) ?? path);
      const label = kind === "file" ? displayPath : `${name} in ${displayPath}`;
      const key = kind === "file" ? "" : name;
      const text = steps.map((step) => step.definedText ?? step.text).join("\n");
      const sources =
        kind === "script" || flags.isNewContent
          ? [
              {
                baseline: toBaselinePin(file, key, text),
                changedAt: flags.isNewContent || this.#isWritten(path) ? Infinity : this.#getChangeTime(path),
              },
            ]
          : this.listSources(
              sourcePaths.filter((other) => kind !== "file" || this.#disk.resolvePath(other) === path),
            );
      this.addPart(
        ["definition", this.relativize(path), key],
        label,
        `${file}\n${this.relativize(text)}`,
        flags.isTest ? undefined : sources.length > 0 ? sources : [this.#createWrittenSource(file)],
      );
      this.addPart(["file", file], label, "");
      this.addPart(["related", file, key], label, "");
      for (const part of relation ? ["", name] : [])
        this.addPart(["related", file, relation!.name], `${relation!.name} in ${displayPath}`, part);
      for (const subject of [name, displayPath]) this.addPart(["exists", subject], label, "");
    }
    for (const { type, subject = "" } of [...findings.values()].flat())
      if (type === "script-missing" || type === "task-missing") this.#missingSubjects.add(subject);
  }

  /** Returns a source for each of `paths` that leads to a regular file. */
  listSources(paths: readonly string[]): PinSource[] {
    return [...new Set(paths)].flatMap((path) => {
      if (this.#isWritten(path)) return this.#createWrittenSource(this.relativize(path));
      if (!this.#fileSources.has(path)) this.#fileSources.set(path, this.#readSource(path));
      return this.#fileSources.get(path)!;
    });
  }

  listPins(): Pin[] {
    const pins = Array.from(this.#groups, ([key, { label, parts, sources }]): Pin => ({
      identity: JSON.parse(key) as string[],
      digest: parts.size > 0 ? computeDigest(JSON.stringify([...parts].sort())) : ABSENT_DIGEST,
      label,
      sources: sources && [...sources.values()],
    }));
    for (const label of this.#missingSubjects)
      pins.push({ identity: ["exists", label], digest: ABSENT_DIGEST, label });
    return this.#unknownPin ? [this.#unknownPin, ...pins] : pins;
  }

  #readSource(path: string): PinSource[] {
    const result = this.#disk.readUndigestedFile(path, MAX_MANIFEST_BYTES);
    if (result.status === "missing" || result.status === "not-regular") return [];
    const content = result.status === "read" ? result.bytes : `\0${result.status}`;
    return [
      { baseline: toBaselinePin(this.relativize(path), "", content), changedAt: this.#getChangeTime(path) },
    ];
  }

  /** Whether a command of the request changes the file at `path`. */
  #isWritten(path: string): boolean {
    return this.#overlay.hasChangedName(getBaseName(path)) && !this.#overlay.isOnlyCheckedOut(path);
  }

  /** Returns a source that no rule approves. */
  #createWrittenSource(file: string): PinSource {
    return { baseline: toBaselinePin(file, "", "\0missing"), changedAt: Infinity };
  }

  /** Returns the latest time at which the file at `path`, or a link on the way to it, may have been written. */
  #getChangeTime(path: string): number {
    const disk = this.#disk;
    const links = listAncestors(path).filter((ancestor) => disk.getStatus(ancestor)?.kind === "link");
    const times = [disk.resolvePath(path) ?? path, ...links].map(
      (other) => disk.getStatus(other)?.changedAt ?? Infinity,
    );
    return Math.max(...times.map((time) => time + (time % 1000 === 0 ? COARSE_RESOLUTION_MS : TICK_MS)));
  }
}
