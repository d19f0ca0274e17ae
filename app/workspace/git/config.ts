import { InputError, tryRead } from "../../text/errors.ts";
import { escapeGlob } from "../../text/globs.ts";
import { getParentPath, toAbsolutePath } from "../../text/paths.ts";
import type { Disk } from "../disk.ts";
import { normalizeSeparators } from "../real-path.ts";
import { parseBoolean, parseSettings, type Setting } from "./config-file.ts";
import type { GitDirectories } from "./discovery.ts";
import { readText } from "./git-files.ts";
import { compileWildmatch, splitPath, toByteString } from "./wildmatch.ts";

const MAX_CONFIG_BYTES = 1024 * 1024;
const MAX_FILE_COUNT = 100;
const MAX_INCLUDE_DEPTH = 10;
const INCLUDE_SETTING = /^include(?:if\.(.*))?\.path$/s;
const CONDITION = /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.*)$/s;

export interface ConfigSources extends GitDirectories {
  disk: Disk;
  home: string;
  /** The settings of the repository's own file, or undefined if that is missing or cannot be parsed. */
  localSettings: Setting[] | undefined;
  /** Returns undefined if `HEAD` is detached, and throws if it cannot be read. */
  getBranch(): string | undefined;
}

/** The system, global, repository and worktree settings, with their includes. */
export class GitConfig extends Map<string, string[]> {
  /** The name of an include, or the path of a file, that could not be evaluated or read. */
  unreadSetting: string | undefined;
  /** The files that give each setting. */
  readonly sourcePaths = new Map<string, Set<string>>();
  readonly #sources: ConfigSources;
  #fileCount = 0;

  constructor(sources: ConfigSources) {
    super();
    this.#sources = sources;
    const { gitDirectory, commonDirectory, home, localSettings = [] } = sources;
    const { GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, GIT_CONFIG_NOSYSTEM = "" } = process.env;
    const usesWorktreeFile = parseBoolean(new Map(localSettings).get("extensions.worktreeconfig") ?? "");
    const paths = [
      ...(parseBoolean(GIT_CONFIG_NOSYSTEM) ? [] : [GIT_CONFIG_SYSTEM || getSystemPath("gitconfig")]),
      ...(GIT_CONFIG_GLOBAL ? [GIT_CONFIG_GLOBAL] : [this.#getUserPath("config"), `${home}/.gitconfig`]),
      `${commonDirectory}/config`,
      ...(usesWorktreeFile ? [`${gitDirectory}/config.worktree`] : []),
    ];
    for (const path of paths) this.#addFile(path, 0, path);
    // `hasconfig` depends on URLs that may be set after it, and that the files which it includes must not set.
    if (![...this.keys()].some((name) => name.startsWith("includeif.hasconfig:"))) return;
    const remoteUrls = [...this].flatMap(([name, values]) => (/^remote\..+\.url$/s.test(name) ? values : []));
    this.clear();
    for (const path of paths) this.#addFile(path, 0, path, remoteUrls);
  }

  getLastValue(name: string): string | undefined {
    return this.get(name)?.at(-1);
  }

  /** Returns undefined if `name` is unset or is not a boolean. */
  getBoolean(name: string): boolean | undefined {
    const value = this.getLastValue(name);
    return value === undefined ? undefined : parseBoolean(value);
  }

  /** Throws if any setting may have other values than those that were read. */
  assertComplete(): void {
    if (this.unreadSetting !== undefined) throw new InputError(`${this.unreadSetting} was not read`);
  }

  /** Returns the path that the setting `name` gives, or else that of the user's `fileName`. Throws if it is unknown. */
  getFilePath(name: string, fileName: string): string {
    this.assertComplete();
    return expandHome(this.getLastValue(name) ?? this.#getUserPath(fileName), this.#sources.home);
  }

  /** Returns the absolute path from which git runs hooks for the working tree at `rootPath`. Throws if it is unknown. */
  getHooksDirectory(rootPath: string, hooksPath = this.getLastValue("core.hookspath")): string {
    this.assertComplete();
    const { commonDirectory, home } = this.#sources;
    const path = hooksPath ?? `${commonDirectory}/hooks`;
    return toAbsolutePath(rootPath, expandHome(path, home) || "/");
  }

  #getUserPath(fileName: string): string {
    return `${process.env.XDG_CONFIG_HOME || `${this.#sources.home}/.config`}/git/${fileName}`;
  }

  /** `source` becomes `unreadSetting` if the file cannot be read. */
  #addFile(path: string, depth: number, source: string, remoteUrls: string[] = []): void {
    const { disk, home, commonDirectory, localSettings } = this.#sources;
    const isLocal = localSettings && path === `${commonDirectory}/config`;
    const settings =
      depth > MAX_INCLUDE_DEPTH || ++this.#fileCount > MAX_FILE_COUNT
        ? undefined
        : tryRead(() => (isLocal ? localSettings : (readSettings(disk, path) ?? [])));
    if (!settings) this.unreadSetting ??= source;
    for (const [name, value] of settings ?? []) {
      if (!this.get(name)?.push(value)) this.set(name, [value]);
      this.sourcePaths.set(name, (this.sourcePaths.get(name) ?? new Set<string>()).add(path));
      const [isInclude, condition] = INCLUDE_SETTING.exec(name) ?? [];
      if (!isInclude) continue;
      const includedPaths = tryRead(() =>
        condition === undefined || this.#evaluateCondition(condition, path, remoteUrls)
          ? [toAbsolutePath(getParentPath(path), expandHome(value, home))]
          : [],
      );
      if (!includedPaths) this.unreadSetting ??= name;
      else if (includedPaths[0]) this.#addFile(includedPaths[0], depth + 1, name, remoteUrls);
    }
  }

  /** Throws if the result is unknown. `path` is the file that holds `condition`. */
  #evaluateCondition(condition: string, path: string, remoteUrls: string[]): boolean {
    const [, keyword, pattern = ""] = CONDITION.exec(condition) ?? [];
    if (!keyword) throw new InputError(`Condition ${condition} is not supported`);
    if (keyword.startsWith("hasconfig")) return remoteUrls.some((url) => matchesPattern(pattern, url));
    const { disk, home, gitDirectory, getBranch } = this.#sources;
    if (keyword === "onbranch") {
      const branch = getBranch();
      return branch !== undefined && matchesPattern(pattern.replace(/\/$/, "/**"), branch);
    }
    const resolvePath = (text: string): string => disk.resolvePath(text) ?? text;
    const expanded = pattern.startsWith("./")
      ? escapeGlob(getParentPath(resolvePath(path))) + pattern.slice(1)
      : expandHome(pattern, resolvePath(home));
    const glob = toAbsolutePath("**", expanded).replace(/\/$/, "/**");
    const matchesDirectory = (text: string): boolean =>
      matchesPattern(text, gitDirectory, keyword === "gitdir/i");
    if (matchesDirectory(glob)) return true;
    // Git also tries the path by which the shell entered the repository, which may pass through links.
    const [, prefix = "", rest = ""] = /^([^*?[\\]*)(\/.*)$/s.exec(glob) ?? [];
    if (
      disk.traceLinks(prefix)?.linkTargets.length &&
      matchesDirectory(escapeGlob(resolvePath(prefix)) + rest)
    )
      throw new InputError(`Condition ${condition} depends on the shell's directory`);
    return false;
  }
}

/** Returns undefined if `path` is missing. Throws if it cannot be read or parsed. */
export function readSettings(disk: Disk, path: string): Setting[] | undefined {
  const text = readText(disk, path, MAX_CONFIG_BYTES);
  return text === undefined ? undefined : parseSettings(text);
}

/** The location depends on how git was built. These are the defaults of Git for Windows and of Linux distributions. */
export function getSystemPath(fileName: string): string {
  const prefix = process.platform === "win32" ? `${process.env.ProgramFiles}/Git` : "";
  return normalizeSeparators(`${prefix}/etc/${fileName}`);
}

/** Throws for another user's home directory, and for the prefixes that git expands by its build or version. */
function expandHome(path: string, home: string): string {
  if (/^(?:~[^/]|%\(|:\()/.test(path)) throw new InputError(`Path ${path} cannot be expanded`);
  return path.startsWith("~") ? home + path.slice(1) : path;
}

function matchesPattern(pattern: string, text: string, ignoresCase = false): boolean {
  return compileWildmatch(toByteString(pattern), ignoresCase)(splitPath(toByteString(text), ignoresCase));
}
