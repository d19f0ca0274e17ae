// The settings of npm, pnpm and Yarn that change what a script runs.
import type { ReadContext } from "./definition.ts";
import { listAncestors, MAX_SCRIPT_BYTES } from "./script-files.ts";

const SETTING_FILES = [".npmrc", ".yarnrc", "pnpm-workspace.yaml"];
const SETTING =
  /^[ \t\ufeff]*"?(script-?shell|node-?options|workspaces?|include-?workspace-?root)(?:\[\])?"?[ \t=:]+(.*)/gim;

/** Returns each `script-shell` of the packages around `directory`, and reports the settings that are not followed. */
export function readScriptShells(directory: string, { files, report }: ReadContext): string[] {
  const shells: string[] = [];
  const paths = listAncestors(directory)
    .filter(
      (ancestor) =>
        files.exists(`${ancestor}/package.json`) || files.exists(`${ancestor}/pnpm-workspace.yaml`),
    )
    .flatMap((ancestor) => SETTING_FILES.map((name) => `${ancestor}/${name}`));
  for (const path of paths) {
    const content = files.read(path, MAX_SCRIPT_BYTES);
    if (content.problem && content.problem !== "script-missing")
      report("task-not-understood", files.getDisplayPath(path));
    for (const [, name = "", source = ""] of content.problem ? [] : content.text.matchAll(SETTING)) {
      const value = source
        .split(/ [#;]/)[0]!
        .trim()
        .replaceAll(/^["']|["']$/g, "");
      if (/^script/i.test(name)) shells.push(value);
      else if (/^node/i.test(name) ? /(?:^|\s)-r\b|require|import|loader/.test(value) : value !== "false")
        report("task-not-understood", `${name} in ${files.getDisplayPath(path)}`);
    }
  }
  return shells;
}
