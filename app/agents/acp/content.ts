// Reads the `content` of an ACP tool call: its text, and its diffs in the formats of v1, JetBrains AIR and v2.
import * as z from "zod/mini";
import type { FileChange } from "../../protocol/request.ts";
import { isWindowsPath } from "../tools/tool-call.ts";
import { isRecord } from "../values.ts";
import { type FilePatch, parseGitPatch, toFileChange } from "./git-patch.ts";

export interface FileDiff {
  /** The file, and for a move its source. */
  paths: string[];
  /** Undefined if the diff names the file but does not hold its change. */
  change?: FileChange;
}

export interface CallContent {
  notes: string[];
  diffs: FileDiff[];
  /** Describes the first item that could not be read. */
  problem?: string;
}

const textSchema = z.object({
  type: z.optional(z.literal("content")),
  content: z.object({ type: z.optional(z.literal("text")), text: z.string() }),
});
/** These refer to output, and say nothing about what the call will do. */
const referenceSchema = z.object({ type: z.enum(["terminal", "session"]) });
const patchShape = { format: z.literal("git_patch"), text: z.string() };
const textDiffSchema = z.strictObject({
  type: z.literal("diff"),
  path: z.string(),
  oldText: z.nullish(z.string()),
  newText: z.string(),
  _meta: z.nullish(z.record(z.string(), z.unknown())),
});
const airMetaSchema = z.object({
  jetbrains: z.object({ air: z.looseObject({ diffPatch: z.optional(z.unknown()) }) }),
});
const airPatchSchema = z.object({ version: z.literal(1), ...patchShape });
const structuredDiffSchema = z.strictObject({
  type: z.literal("diff"),
  changes: z.array(
    z.object({
      operation: z.string(),
      path: z.string(),
      oldPath: z.optional(z.string()),
      fileType: z.nullish(z.string()),
    }),
  ),
  patch: z.nullish(z.object(patchShape)),
  _meta: z.optional(z.unknown()),
});

/** `locations` are the absolute paths that the call lists, in order. */
export function readContent(items: unknown[], locations: string[]): CallContent {
  const content: CallContent = { notes: [], diffs: [] };
  const diffPaths = new Set(items.map((item) => (isRecord(item) ? item.path : undefined)));
  // Codex gives a moved file's diffs under its new path, and lists the old path just before that.
  const moveSources = new Map(
    locations.flatMap((source, index) => (diffPaths.has(source) ? [] : [[locations[index + 1], source]])),
  );
  for (const [index, item] of items.entries()) {
    const text = textSchema.safeParse(item).data?.content.text;
    if (text !== undefined) content.notes.push(text);
    if (text !== undefined || referenceSchema.safeParse(item).success) continue;
    const diffs = readTextDiff(item, moveSources) ?? readStructuredDiff(item);
    if (diffs) content.diffs = content.diffs.concat(diffs);
    else content.problem ??= `content.${index}: expected text, a terminal or a diff in a known format`;
  }
  return content;
}

/** Deletes the entry of `moveSources`, a map from a new path to the old one, that it uses. */
function readTextDiff(item: unknown, moveSources: Map<string | undefined, string>): FileDiff[] | undefined {
  const { data } = textDiffSchema.safeParse(item);
  if (!data) return undefined;
  const { path, oldText, newText, _meta: meta } = data;
  const airPatch = airMetaSchema.safeParse(meta).data?.jetbrains.air.diffPatch;
  if (airPatch !== undefined) return readAirPatch(airPatch, path);
  const { kind, ...extensions } = meta ?? {};
  const source = kind === "update" ? moveSources.get(path) : undefined;
  const isBlank = !oldText && !newText;
  const createDiffs = (change?: FileChange): FileDiff[] => [{ paths: [path, source ?? path], change }];
  if (kind === "delete") return createDiffs({ action: "delete", path });
  // Blank texts are placeholders for a change that is sent in some other way, unless the agent says what they mean.
  if (isBlank && (Object.keys(extensions).length > 0 || (kind !== "add" && source === undefined)))
    return createDiffs();
  if (source !== undefined) {
    moveSources.delete(path);
    const lines = `${prefixLines("-", oldText ?? "")}${prefixLines("+", newText)}`;
    return createDiffs({
      action: "patch",
      path: source,
      movedTo: path,
      lines,
      ...(isBlank && { isUnified: true }),
    });
  }
  return createDiffs(
    oldText
      ? { action: "replace", path, before: oldText, after: newText }
      : { action: "write", path, content: newText },
  );
}

function readAirPatch(airPatch: unknown, path: string): FileDiff[] | undefined {
  const text = airPatchSchema.safeParse(airPatch).data?.text;
  const [patch, otherPatch] = (text === undefined ? undefined : parseGitPatch(text)) ?? [];
  if (!patch || otherPatch || patch.path !== toPatchPath(path)) return undefined;
  const oldPath = patch.operation === "move" ? patch.oldPath : path;
  return [{ paths: [path, oldPath], change: toFileChange(patch, path, oldPath) }];
}

function readStructuredDiff(item: unknown): FileDiff[] | undefined {
  const { data } = structuredDiffSchema.safeParse(item);
  const patches = data?.patch ? parseGitPatch(data.patch.text) : [];
  if (!data || !patches) return undefined;
  const unusedPatches = new Map<string, FilePatch>(
    patches.map((patch) => [JSON.stringify([patch.operation, patch.path, patch.oldPath]), patch]),
  );
  if (unusedPatches.size < patches.length) return undefined;
  const diffs = data.changes.map(({ operation, path, oldPath = path, fileType }): FileDiff => {
    const key = JSON.stringify([operation, toPatchPath(path), toPatchPath(oldPath)]);
    const patch = unusedPatches.get(key);
    unusedPatches.delete(key);
    const paths = [path, oldPath];
    if (operation === "delete" && fileType !== "directory")
      return { paths, change: { action: "delete", path } };
    return {
      paths,
      change: (fileType ?? "text") === "text" && patch ? toFileChange(patch, path, oldPath) : undefined,
    };
  });
  return unusedPatches.size === 0 ? diffs : undefined;
}

function toPatchPath(path: string): string {
  return isWindowsPath(path) ? path.replaceAll("\\", "/") : path;
}

function prefixLines(sign: string, text: string): string {
  return text.replaceAll(/[^\n]*\n|[^\n]+$/g, (line) => `${sign}${line.replace(/\n?$/, "\n")}`);
}
