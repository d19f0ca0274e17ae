import { HOOK_PID_HEADER, PID_HEADER, TERMINAL_VARIABLE_HEADERS } from "../protocol/process-origin.ts";
import { InputError } from "../text/errors.ts";
import { quotePowerShellWord, quoteShellWord } from "../text/quoting.ts";

/** A hook reads a payload on standard input, prints the app's answer if there is one, and exits 0. */
export interface HookCommand {
  /** For an agent that runs hooks in a POSIX shell. */
  line: string;
  /** For an agent that runs hooks in the user's login shell, which may be fish. */
  portableLine: string;
  /** For a plugin. */
  argv: string[];
}

/**
 * An `ask` hook waits for the user's decision. A `notify` hook sends its origin, and has a short timeout.
 * A `hold` hook starts as a `notify` hook. If that gets an answer, it posts the payload again with `HOLD_OPTION`, and
 * waits. It prints the first answer unless it gets a second one, so the first must keep the call from running unseen.
 * A `long-hold` hook is a `hold` hook whose first request has `LONG_HOLD_TIMEOUT_SECONDS`.
 */
export type HookMode = "ask" | "notify" | "hold" | "long-hold";

export interface HookTarget {
  socket: string;
  /** The agent's id, and any `?option`. */
  route: string;
  mode: HookMode;
  /** For the mode `hold`: the environment variables that its second request sends as query parameters. */
  variables?: readonly string[];
}

/** The query parameter of the second request of a `hold` hook. */
export const HOLD_OPTION = "hold";

/** An answer that makes a `hold` hook wait or stop waiting, like any other, but that it does not print. */
export const SILENT_ANSWER = null;

/** The query parameter of both requests of a `hold` hook. */
const CAN_HOLD_OPTION = "canhold";

/** The query parameter that records, in each installed hook, that the user has declined watching. */
export const DECLINED_OPTION = "declined";

/** How long an agent lets a hook wait for the user's decision. */
export const APPROVAL_TIMEOUT_SECONDS = 86_400;

/** An agent runs a watched call at its own timeout, so a `hold` hook must print its first answer before that. */
export const HOLD_TIMEOUT_SECONDS = APPROVAL_TIMEOUT_SECONDS - 60;

/** The maximum time for which an unresponsive app can block a `notify` hook. */
export const NOTIFY_TIMEOUT_SECONDS = 2;

/** The same, for the only hook of an agent: on a busy machine, a shorter timeout would let its calls go unchecked. */
const LONG_HOLD_TIMEOUT_SECONDS = 10;

/**
 * Kills curl once the hook's shell or the agent has exited, which withdraws the request. `exec curl` would need no
 * watcher, but could neither suppress a partial response nor detect the agent's exit. The watcher outlives
 * the response by up to a second, so it inherits none of the agent's pipes.
 */
const WATCHER_SCRIPT =
  "(while sleep 1 && kill -0 $asker; do kill -0 $$ && kill -0 $PPID || kill $asker; done) >/dev/null 3<&-";

/**
 * The curl options that send a `ProcessOrigin`. Each value is cut at its first control character, so it cannot start
 * another header, and is quoted, so it cannot become an option. An agent that expands `$NAME` and `${NAME}` in its
 * settings would paste the value into the script; it leaves an expansion with one of these operators to the shell.
 */
const ORIGIN_OPTIONS = [
  `${PID_HEADER}:\${PPID-}`,
  `${HOOK_PID_HEADER}:$$`,
  ...Object.entries(TERMINAL_VARIABLE_HEADERS).map(([name, header]) => `${header}:\${${name}%%[[:cntrl:]]*}`),
]
  .map((header) => `-H "${header}"`)
  .join(" ");

function isHoldMode(mode: HookMode): boolean {
  return mode === "hold" || mode === "long-hold";
}

function addRouteOption(route: string, option: string): string {
  return `${route}${route.includes("?") ? "&" : "?"}${option}`;
}

/** Returns the route of the second request of a `hold` hook, without its variables. */
export function getHoldRoute(route: string): string {
  return addRouteOption(route, HOLD_OPTION);
}

/** Returns undefined unless `query` is that of a `hold` hook. */
export function parseHoldQuery(query: URLSearchParams): { isRepeated: boolean } | undefined {
  return query.has(CAN_HOLD_OPTION) ? { isRepeated: query.has(HOLD_OPTION) } : undefined;
}

function buildCurlHook({ socket, route, mode, variables = [] }: HookTarget): HookCommand {
  // Some agents expand $NAME in their settings, even between quotes.
  const path = quoteShellWord(socket).replaceAll("$", () => "$''");
  const buildPost = (options: string, urlRoute: string): string =>
    `curl -q -s --noproxy '*' ${options}--unix-socket ${path} -w '%{http_code}' ` +
    `-H Expect: -H Content-Type:application/json --data-binary @- ` +
    quoteShellWord(`http://plainsight/v1/hooks/${urlRoute}`);
  const timeoutSeconds = mode === "long-hold" ? LONG_HOLD_TIMEOUT_SECONDS : NOTIFY_TIMEOUT_SECONDS;
  const notify = buildPost(`-m ${timeoutSeconds} ${ORIGIN_OPTIONS} `, route);
  const waitForPost = `& asker=$!; ${WATCHER_SCRIPT} & wait $asker`;
  const printAnswer = 'printf %s "${answer%200}"';
  const buildScript = (): string => {
    if (!isHoldMode(mode)) {
      const post = mode === "ask" ? `exec 3<&0; ${buildPost("", route)} <&3 ${waitForPost}` : notify;
      return `answer=$(${post}) && case $answer in *200) ${printAnswer};; esac`;
    }
    // Each value is cut at its first character that a URL would have to escape.
    const query = variables.map((name) => `"&${name}=\${${name}%%[!A-Za-z0-9_-]*}"`).join("");
    const hold = buildPost(`-m ${HOLD_TIMEOUT_SECONDS} `, getHoldRoute(route)) + query;
    const pipePayload = 'printf %s "$hook_input" |';
    return (
      `hook_input=$(cat); answer=$(${pipePayload} ${notify}) && case $answer in ?*200) ` +
      `held=$(${pipePayload} ${hold} ${waitForPost}) && case $held in ?*200) answer=$held;; esac; ` +
      `[ "$answer" = ${SILENT_ANSWER}200 ] || ${printAnswer};; esac`
    );
  };
  // With no app, `cat` still drains the payload: an agent reports a broken pipe as a failed hook.
  const line = `exec 2>/dev/null; if [ -O ${path} ]; then ${buildScript()}; else cat >/dev/null; fi; exit 0`;
  const argv = ["/bin/sh", "-c", line];
  return { line, argv, portableLine: `exec ${argv.map(quoteShellWord).join(" ")}` };
}

/** curl cannot open a named pipe. This one line means the same to cmd, PowerShell and Git Bash. */
function buildWindowsHook({ socket, route, mode, variables = [] }: HookTarget, cli: string[]): HookCommand {
  const unsafeArgument = cli.find((word) => /["$%`]/.test(word));
  if (unsafeArgument)
    throw new InputError(`A hook cannot start ${unsafeArgument}: its path contains one of " $ % \`.`);
  // Git Bash would halve the pipe name's doubled backslash; Windows takes either slash.
  const args = [
    ...cli,
    "hook",
    route,
    "--socket",
    socket.replaceAll("\\", "/"),
    ...(mode === "ask" ? [] : ["--brief"]),
    ...(mode === "long-hold" ? [String(LONG_HOLD_TIMEOUT_SECONDS)] : []),
    ...(isHoldMode(mode) ? ["--hold", ...variables] : []),
  ];
  const script = `try { & ${args.map(quotePowerShellWord).join(" ")} } catch {}; exit 0`;
  const shell = ["powershell.exe", "-NoProfile", "-Command"];
  const line = `${shell.join(" ")} "${script}"`;
  return { line, portableLine: line, argv: [...shell, script] };
}

export function buildHookCommand(
  target: HookTarget,
  cli: string[],
  platform = process.platform,
): HookCommand {
  const route = isHoldMode(target.mode) ? addRouteOption(target.route, CAN_HOLD_OPTION) : target.route;
  return platform === "win32"
    ? buildWindowsHook({ ...target, route }, cli)
    : buildCurlHook({ ...target, route });
}

const ROUTE_PATTERN = /(?:http:\/\/plainsight\/v1\/hooks\/|'hook' ')[\w-]+(?:\?([\w=&]+))?/;

/** Whether `command` comes from `buildHookCommand`, in any version and for any socket. */
export function isPlainsightHook(command: unknown): command is string {
  return typeof command === "string" && ROUTE_PATTERN.test(command);
}

/** Returns the query parameters of all hook commands in `text`. */
export function listHookOptions(text: string): string[] {
  const routes = [...text.matchAll(new RegExp(ROUTE_PATTERN, "g"))];
  return routes.flatMap(([, query]) => [...new URLSearchParams(query).keys()]);
}
