import type { Disk } from "../disk.ts";
import { toAbsolutePath } from "../../text/paths.ts";
import { compileGlob } from "../../text/globs.ts";
import type { GitDirectories } from "../../git/discovery.ts";
import { readText } from "./git-files.ts";
import type { GitConfig } from "./repository.ts";

const MAX_CONFIG_BYTES = 1024 * 1024;
const MAX_FILE_COUNT = 20;
const SECTION = /^\s*\[([\w.-]+)(?:\s+"((?:[^"\\]|\\.)*)")?\]/;
const SETTING = /^\s*([a-z][\w-]*)\s*(?:=(.*))?/i;
const VALUE_TOKEN = /\\.|"|[#;]|[^\\"#;]+/g;

/** Reads the system, global, repository and worktree settings, with their includes. */
export function readGitConfig(
  disk: Disk,
  { gitDirectory, commonDirectory }: GitDirectories,
  home: string,
): GitConfig {
  const config = new Map<string, string[]>();
  let fileCount = 0;
  const readFile = (path: string): void => {
    if (++fileCount > MAX_FILE_COUNT) return;
    for (const [name, value] of parseSettings(readText(disk, path, MAX_CONFIG_BYTES) ?? "")) {
      if (!config.get(name)?.push(value)) config.set(name, [value]);
      if (isActiveInclude(name, gitDirectory, home))
        readFile(toAbsolutePath(path.slice(0, path.lastIndexOf("/")), expandHome(value, home)));
    }
  };
  for (const path of ["/etc/gitconfig", `${getConfigDirectory(home)}/config`, `${home}/.gitconfig`])
    readFile(path);
  readFile(`${commonDirectory}/config`);
  if (config.has("extensions.worktreeconfig")) readFile(`${gitDirectory}/config.worktree`);
  return config;
}

export function getConfigDirectory(home: string): string {
  return `${process.env.XDG_CONFIG_HOME || `${home}/.config`}/git`;
}

export function expandHome(path: string, home: string): string {
  return path.startsWith("~/") ? home + path.slice(1) : path;
}

/** Of the conditions of `includeIf`, only `gitdir` is evaluated. */
function isActiveInclude(name: string, gitDirectory: string, home: string): boolean {
  const pattern = /^includeif\.gitdir(?:\/i)?:(.*)\.path$/.exec(name)?.[1];
  if (pattern === undefined) return name === "include.path";
  const glob = expandHome(pattern, home)
    .replace(/^(?!\/)/, "*/")
    .replace(/\/$/, "/*");
  return compileGlob(glob)(gitDirectory);
}

function* parseSettings(text: string): Generator<[name: string, value: string]> {
  let section = "";
  for (const line of text.replaceAll(/\\\r?\n/g, "").split(/\r?\n/)) {
    const header = SECTION.exec(line);
    if (header)
      section = header[1]!.toLowerCase() + (header[2] ? `.${header[2].replaceAll(/\\(.)/g, "$1")}` : "");
    const setting = SETTING.exec(line.slice(header?.[0].length));
    if (setting) yield [`${section}.${setting[1]!.toLowerCase()}`, parseValue(setting[2] ?? "true")];
  }
}

function parseValue(text: string): string {
  let value = "";
  let isQuoted = false;
  for (const [token] of text.matchAll(VALUE_TOKEN)) {
    if (token === '"') isQuoted = !isQuoted;
    else if (!isQuoted && (token === "#" || token === ";")) break;
    else value += token.startsWith("\\") ? token.slice(1) : token;
  }
  return value.trim();
}
