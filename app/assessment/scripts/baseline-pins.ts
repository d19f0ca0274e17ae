// What a project's tasks are when a rule for all of them is saved.
import type { Pin } from "../../protocol/request-facts.ts";
import { tryParseJson } from "../../text/errors.ts";
import { getBaseName } from "../../text/paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import { MAX_MANIFEST_BYTES } from "./script-files.ts";
import { toBaselinePin } from "./script-pins.ts";
import { isRecord } from "./task-document.ts";

const TASK_FILE =
  /(?:^|\/)(?:(?:package|composer|deno|turbo)\.jsonc?|(?:gnu)?makefile|\.?justfile|rakefile|taskfile[\w.]*|pom\.xml|build\.rs|tox\.ini|noxfile\.py|(?:gradle|mvn)w|scripts\/[^/]+)$|\.(?:mk|just|sh|toml|gradle|kts|rake)$/i;
/** A task beyond these limits asks once if its file is written after the rule is saved. */
const MAX_FILES = 300;
const MAX_PINS = 3000;

/** Returns a pin for each package script and each other task file of the project at `root`, the shallowest first. */
export function listBaselinePins({ disk, home }: Workspace, root: string): Pin[] {
  const repository = disk.findRepository(root, home);
  const entries = typeof repository === "string" ? [] : (repository.getIndex()?.entries ?? []);
  const files = entries
    .map(({ path }) => path)
    .filter((path) => TASK_FILE.test(path))
    .sort((a, b) => a.split("/").length - b.split("/").length);
  const pins = [...new Set(["package.json", ...files])].slice(0, MAX_FILES).flatMap((file) => {
    const result = disk.isExpired()
      ? undefined
      : disk.readUndigestedFile(`${root}/${file}`, MAX_MANIFEST_BYTES);
    if (result?.status !== "read") return [];
    if (getBaseName(file) !== "package.json") return toBaselinePin(file, "", result.bytes);
    const manifest = tryParseJson(new TextDecoder().decode(result.bytes));
    return Object.entries(isRecord(manifest) && isRecord(manifest.scripts) ? manifest.scripts : {}).flatMap(
      ([name, text]) => (typeof text === "string" ? toBaselinePin(file, name, text) : []),
    );
  });
  return pins.slice(0, MAX_PINS);
}
