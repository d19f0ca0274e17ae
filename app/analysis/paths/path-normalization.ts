import type { AgentManifest } from "../../agents/agent-manifest.ts";
import { AGENT_MANIFESTS } from "../../agents/manifests.ts";
import { isWithin } from "../../text/paths.ts";
import type { ShellState } from "../graph/shell-state.ts";

export interface PathContext {
  /** The base directory of relative paths. */
  cwd?: string;
  /** The user's home directory. */
  home?: string;
  /** Absolute paths of Plainsight's own data, beyond the conventional locations. */
  protectedPaths?: readonly string[];
  /** Set for a followed script, whose paths may depend on its arguments and inherited variables. */
  shellState?: ShellState;
}

const HOME_DIRECTORY = /^(?:\/home\/[^/]+|\/users\/(?!shared(?:\/|$))[^/]+|\/root|\/var\/root)(?=\/|$)/;
/** The mount point of a Windows drive in Git Bash, Cygwin or WSL, before one of Windows' own directories. */
const DRIVE_MOUNT_PREFIX =
  /^(?:\/mnt|\/cygdrive)?\/[a-z](?=\/(?:users|windows|program files(?: \(x86\))?|programdata)(?:\/|$))/;
/** `$name`, `${name}`, `%name%`, `$env:name` or `${env:name}`. */
const LEADING_VARIABLE = /^(?:\$\{?(?:env:)?|%)(\w+(?:\(x86\))?)[}%]?/;
const DIRECTORY_VARIABLES: Record<string, string> = {
  ...Object.fromEntries(AGENT_MANIFESTS.flatMap(listVariableDirectories)),
  home: "~",
  userprofile: "~",
  pwd: ".",
  tmpdir: "/tmp/session",
  xdg_config_home: "~/.config",
  xdg_data_home: "~/.local/share",
  xdg_cache_home: "~/.cache",
  homepath: "~",
  onedrive: "~/onedrive",
  appdata: "~/appdata/roaming",
  homedrive: "/",
  systemdrive: "/",
  systemroot: "/windows",
  windir: "/windows",
  programdata: "/programdata",
  programfiles: "/program files",
  "programfiles(x86)": "/program files (x86)",
  localappdata: "~/appdata/local",
  plainsight_home: "~/.local/share/plainsight",
  plainsight_socket: "~/.local/share/plainsight/plainsight.sock",
};

/** Returns the default value of `variable` if it names a well-known directory. */
export function getVariableDirectory(variable: string): string | undefined {
  const name = variable.toLowerCase();
  return Object.hasOwn(DIRECTORY_VARIABLES, name) ? DIRECTORY_VARIABLES[name] : undefined;
}

/**
 * Returns the canonical form of `path` for table lookups: lower case, forward slashes, no `.` or `..`, and `~` for
 * any user's home. The result is relative only if `cwd` is undefined.
 */
export function normalizePath(path: string, { cwd, home }: PathContext = {}): string {
  const homePath = home
    ? resolveDotSegments(normalizeSeparators(home)).replace(DRIVE_MOUNT_PREFIX, "")
    : "/home/user";
  let text = normalizeSeparators(path);
  if (cwd && !/^[/~]/.test(text)) text = `${normalizeSeparators(cwd)}/${text}`;
  text = resolveDotSegments(text.replace(/^~[^/]*/, () => homePath))
    .replace(/^\/private(?=\/(?:etc|var|tmp))/, "")
    .replace(DRIVE_MOUNT_PREFIX, "");
  return homePath !== "/" && isWithin(text, homePath)
    ? `~${text.slice(homePath.length)}`
    : text.replace(HOME_DIRECTORY, "~");
}

/** Pairs each of an agent's variables, in lower case, with the value that gives its default directory. */
function listVariableDirectories({ directoryVariables, configDirectory }: AgentManifest): [string, string][] {
  return directoryVariables.map(({ name, subdirectory }) => [
    name.toLowerCase(),
    `~/${configDirectory}`.slice(0, subdirectory ? -subdirectory.length - 1 : undefined),
  ]);
}

function normalizeSeparators(path: string): string {
  return path
    .toLowerCase()
    .replaceAll(/[\p{Cc}\p{Cf}]/gu, "")
    .replaceAll("\\", "/")
    .replace(/^\/\/[?.]\/(?=[a-z]:)|^\/\/wsl(?:\$|\.localhost)\/[^/]+(?=\/)/, "")
    .replace(/^[a-z]:(?:\/|$)/, "/")
    .replace(/^(?:%homedrive%|\$\{?(?:env:)?homedrive\}?)(?=[$%])/, "")
    .replace(/^~\+/, ".")
    .replace(LEADING_VARIABLE, (match, name: string) => getVariableDirectory(name) ?? match);
}

function resolveDotSegments(path: string): string {
  const isAbsolute = path.startsWith("/");
  const segments: string[] = [];
  for (const name of path.split("/")) {
    if (name === "" || name === ".") continue;
    if (name !== "..") segments.push(name);
    else if (segments.length > 0 && segments.at(-1) !== "..") segments.pop();
    else if (!isAbsolute) segments.push(name);
  }
  return isAbsolute ? `/${segments.join("/")}` : segments.join("/") || ".";
}
