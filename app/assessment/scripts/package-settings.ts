// The settings of npm, pnpm and Yarn that change what a script runs.
import type { CallContext } from "./definition.ts";
import { listAncestors, MAX_SCRIPT_BYTES } from "./script-files.ts";

const SETTING_FILES = [".npmrc", ".yarnrc", "pnpm-workspace.yaml"];
const SETTING =
  /^[ \t\ufeff]*"?(script-?shell|yarn-path|pnpmfile|node-?options|workspaces?|include-?workspace-?root|verify-?deps-?before-?run)(?:\[\])?"?[ \t=:]+(.*)/gim;

interface PackageSettings {
  /** Each `script-shell` that may apply. */
  shells: string[];
  /** pnpm does not install outdated dependencies before a script. */
  skipsInstall: boolean;
}

/** Reads the settings of the packages around `directory`, and reports those that are not followed. */
export function readPackageSettings(
  directory: string,
  { files, report, recordSetting }: CallContext,
): PackageSettings {
  const settings: PackageSettings = { shells: [], skipsInstall: false };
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
      if (!/^verify/i.test(name)) recordSetting?.(`${name} ${source.trim()}`);
      if (/^script/i.test(name)) settings.shells.push(value);
      else if (/^verify/i.test(name))
        settings.skipsInstall ||= /^(?:false|warn|error)$/.test(value) && path.endsWith(".yaml");
      else if (/^(?:yarn|pnpm)/i.test(name)) continue;
      else if (/^node/i.test(name) ? /(?:^|\s)-r\b|require|import|loader/.test(value) : value !== "false")
        report("task-not-understood", `${name} in ${files.getDisplayPath(path)}`);
    }
  }
  return settings;
}
