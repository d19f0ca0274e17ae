import type { HookBuilder } from "./agent-adapter.ts";
import { WATCH_OPTION } from "./agent-manifest.ts";
import { SESSION_EVENT_OPTION } from "./session-events.ts";

/** The line of a plugin that names its hook. A JSON list of strings is also valid JavaScript and Python. */
const HOOK_LINE = /^((?:const )?HOOK = )(\[.*\])/m;
const SESSION_HOOK_LINE = /^((?:const )?SESSION_HOOK = )\[.*\]/m;
const WATCH_HOOK_LINE = /^((?:const )?WATCH_HOOK = )\[.*\]/m;

/** Returns `source` with the commands of its hooks. Without `isWatching`, its `WATCH_HOOK` is an empty list. */
export function embedHookCommands(source: string, buildHook: HookBuilder, isWatching = false): string {
  const sessionHook = buildHook("notify", SESSION_EVENT_OPTION);
  const watchHook = isWatching ? buildHook("hold", WATCH_OPTION.name).argv : [];
  return source
    .replace(HOOK_LINE, (_line, start: string) => start + JSON.stringify(buildHook("ask").argv))
    .replace(SESSION_HOOK_LINE, (_line, start: string) => start + JSON.stringify(sessionHook.argv))
    .replace(WATCH_HOOK_LINE, (_line, start: string) => start + JSON.stringify(watchHook));
}

export function extractHookCommand(source: string): string[] | undefined {
  const list = HOOK_LINE.exec(source)?.[2];
  return list === undefined ? undefined : (JSON.parse(list) as string[]);
}
