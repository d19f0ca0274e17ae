import { parseId } from "../../app/protocol/process-origin.ts";
import { listProcesses } from "./process-table.ts";
import { runProgram } from "./run-program.ts";
import type { Terminal, TerminalQuery } from "./terminal-locator.ts";

/** Each window costs one xdotool process, so a host with more windows than this has no match. */
const MAX_WINDOW_COUNT = 32;

/** Lists the top-level windows of `pid`, including those that are minimized or on another desktop. */
async function listManagedWindows(pid: number): Promise<number[]> {
  const lines = (await runProgram("xdotool", ["search", "--pid", String(pid)])) ?? [];
  const windowIds = lines.flatMap((line) => parseId(line) ?? []);
  if (windowIds.length > MAX_WINDOW_COUNT) return [];
  // The window manager assigns no desktop to a toolkit's hidden helper windows.
  const desktops = await Promise.all(
    windowIds.map((windowId) => runProgram("xdotool", ["get_desktop_for_window", String(windowId)])),
  );
  return windowIds.filter((_windowId, index) => desktops[index]?.length);
}

async function countHostedTerminals(hostPid: number): Promise<number> {
  const sessionLeaders = (await listProcesses()).filter(
    ({ pid, parentPid, sessionId, ttyNumber }) =>
      parentPid === hostPid && sessionId === pid && ttyNumber !== 0,
  );
  return sessionLeaders.length;
}

/** Considers only the windows of `host`: a more distant ancestor is merely where the terminal was started from. */
export async function locateX11Window({ host, hints }: TerminalQuery): Promise<Terminal | undefined> {
  if (!process.env.DISPLAY) return undefined;
  const windowIds = await listManagedWindows(host.pid);
  const windowId = windowIds.length === 1 ? windowIds[0] : windowIds.find((id) => id === hints.windowId);
  if (windowId === undefined) return undefined;
  return {
    show: async () =>
      (await runProgram("xdotool", ["windowactivate", "--sync", String(windowId)])) !== undefined,
    async isInFront() {
      const [activeWindowId] = (await runProgram("xdotool", ["getactivewindow"])) ?? [];
      // With more terminals than windows the host has tabs, and X11 does not say which tab is selected.
      return (
        parseId(activeWindowId) === windowId && (await countHostedTerminals(host.pid)) <= windowIds.length
      );
    },
  };
}
