import { createHash } from "node:crypto";
import type { FollowResult } from "./follow-scripts.ts";
import { ABSENT_DIGEST } from "../../protocol/limits.ts";
import type { Pin } from "../../protocol/request-facts.ts";
import type { RequestWorkspace } from "../../workspace/disk.ts";
import { findRepositoryRoot } from "../../workspace/git/discovery.ts";

/** Returns a pin for each followed definition, for what runs before and after it, and for each absent one. */
export function buildScriptPins({ scripts, findings }: FollowResult, { disk, cwd }: RequestWorkspace): Pin[] {
  const directory = disk.resolvePath(cwd) ?? cwd;
  const root = findRepositoryRoot(directory, disk) ?? directory;
  // Paths are relative to the worktree, so that the worktrees of a repository share their pins.
  const relativize = (text: string): string => text.replaceAll(`${root}/`, "");
  const groups = new Map<string, { label: string; parts: Set<string> }>();
  const addPart = (identity: string[], label: string, part: string): void => {
    const key = JSON.stringify(identity);
    groups.set(key, { label, parts: (groups.get(key)?.parts ?? new Set<string>()).add(part) });
  };
  for (const { kind, name, path, displayPath, steps, relation } of scripts) {
    if (kind === "arguments") continue;
    const file = relativize(disk.resolvePath(path) ?? path);
    const label = kind === "file" ? displayPath : `${name} in ${displayPath}`;
    const text = steps.map((step) => step.definedText ?? step.text).join("\n");
    addPart(
      ["definition", relativize(path), kind === "file" ? "" : name],
      label,
      `${file}\n${relativize(text)}`,
    );
    addPart(["file", file], label, "");
    addPart(["related", file, kind === "file" ? "" : name], label, "");
    if (relation) {
      addPart(["related", file, relation.name], `${relation.name} in ${displayPath}`, "");
      addPart(["related", file, relation.name], `${relation.name} in ${displayPath}`, name);
    }
    for (const subject of [name, displayPath]) addPart(["exists", subject], label, "");
  }
  const pins = Array.from(groups, ([key, { label, parts }]) => ({
    identity: JSON.parse(key) as string[],
    digest: createHash("sha256")
      .update(JSON.stringify([...parts].sort()))
      .digest("base64"),
    label,
  }));
  for (const { type, subject = "" } of [...findings.values()].flat())
    if (type === "script-missing" || type === "task-missing")
      pins.push({ identity: ["exists", subject], digest: ABSENT_DIGEST, label: subject });
  return pins;
}
