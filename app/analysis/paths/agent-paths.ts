// Patterns for normalized paths, derived from the agents' manifests.
import type { AgentManifest } from "../../agents/agent-manifest.ts";
import { AGENT_MANIFESTS } from "../../agents/manifests.ts";
import { getWildcardSource } from "../../text/wildcards.ts";

/** The hook settings of agents that Plainsight has no adapter for. */
const OTHER_AGENT_SETTINGS = [".cursor/hooks.json"];

export const AGENT_DIRECTORIES = compileSuffixes(AGENT_MANIFESTS.flatMap(listDirectories), "$");

export const AGENT_SETTINGS = compileSuffixes(
  [...AGENT_MANIFESTS.flatMap(listSettingsPaths), ...OTHER_AGENT_SETTINGS],
  "(?:/|$)",
);

export const AGENT_CREDENTIALS = compileSuffixes(
  AGENT_MANIFESTS.flatMap(({ credentialPaths = [] }) => credentialPaths),
  "$",
);

function listDirectories({
  configDirectory,
  windowsConfigDirectory,
  projectDirectory,
}: AgentManifest): string[] {
  return [configDirectory, windowsConfigDirectory, projectDirectory].filter(
    (directory) => directory !== undefined,
  );
}

function listSettingsPaths(manifest: AgentManifest): string[] {
  const { settingsPaths, otherSettingsPaths = [] } = manifest;
  return [
    ...listDirectories(manifest).flatMap((directory) => settingsPaths.map((path) => `${directory}/${path}`)),
    ...otherSettingsPaths,
  ];
}

function compileSuffixes(patterns: string[], terminator: string): RegExp {
  const sources = patterns.map((pattern) => getWildcardSource(pattern.toLowerCase(), "[^/]*"));
  return new RegExp(`(?:^|/)(?:${sources.join("|")})${terminator}`);
}
