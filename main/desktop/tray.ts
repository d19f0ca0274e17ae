import { app, Menu, nativeImage, Tray } from "electron";
import { type DisplayText, toDisplayText, formatDisplayText } from "../../app/display/display-text.ts";
import { truncateDisplayText } from "../../app/display/preview.ts";
import type { SessionName, SessionView } from "../../app/protocol/sessions.ts";
import { getAssetPath } from "../assets.ts";
import type { Core } from "../core/core.ts";
import { createThrottle } from "../support/delay.ts";
import type { PendingRequest } from "../core/queue.ts";
import {
  formatAgeLabel,
  formatPendingCount,
  formatRiskPrefix,
  formatSessionName,
} from "../../app/view/status-labels.ts";

const MAX_LISTED_REQUESTS = 12;
const MAX_LISTED_SESSIONS = 20;
/** A burst redraws the menu once, and after the window has painted. */
const REDRAW_DELAY_MS = 120;
const MINUTE_MS = 60_000;

/** Creates the tray, which lists the pending requests and the sessions. It cannot answer. */
export function createTray(
  { queue, sessions, settings }: Core,
  focus: (id?: string) => void,
  openSession: (sessionId: string) => void,
): Tray {
  let state = "idle";
  const tray = new Tray(loadIcon(state));
  // On macOS a click opens the menu, and Linux may deliver none: hence the Show item.
  if (process.platform !== "darwin") tray.on("click", () => focus());

  // One menu, relabelled: Electron 41 never frees a menu that has been built.
  let listedRequests: PendingRequest[] = [];
  const requestItems = Array.from({ length: MAX_LISTED_REQUESTS + 1 }, (_, index) => ({
    label: "",
    click: () => focus(listedRequests[index]?.id),
  }));
  let listedSessions: SessionView[] = [];
  const sessionItems = Array.from({ length: MAX_LISTED_SESSIONS + 1 }, (_, index) => ({
    label: "",
    click: () => (listedSessions[index] ? openSession(listedSessions[index].id) : focus()),
  }));
  const menu = Menu.buildFromTemplate([
    { label: "", enabled: false },
    ...requestItems,
    { label: "", enabled: false },
    ...sessionItems,
    { type: "separator" },
    { label: "Show Plainsight", click: () => focus() },
    {
      id: "pause",
      label: "Pause",
      type: "checkbox",
      click: () => settings.applyChange({ paused: !settings.current.paused }),
    },
    { type: "separator" },
    { label: "Quit", click: () => app.quit() },
  ]);

  let ageRefreshTimer: NodeJS.Timeout | undefined;
  const updateMenu = (): void => {
    if (tray.isDestroyed()) return;
    const { paused } = settings.current;
    const liveSessions = sessions.listSessions();
    const waitingSessionCount = liveSessions.filter((session) => session.state === "waiting").length;
    const headline = paused
      ? toDisplayText("Paused: every request is handed back")
      : formatHeadline(queue.size, waitingSessionCount);
    listedRequests = queue.listRequests().slice(0, MAX_LISTED_REQUESTS);
    listedSessions = liveSessions.slice(0, MAX_LISTED_SESSIONS);
    const requestLabels = listedRequests.map((pending) =>
      formatRequestLabel(pending, sessions.getCallerName(pending)),
    );
    const sessionLabels = listedSessions.map(formatSessionLabel);
    const sessionsIndex = 1 + requestItems.length;
    relabelSection(menu.items.slice(0, sessionsIndex), headline, requestLabels, queue.size);
    relabelSection(
      menu.items.slice(sessionsIndex, sessionsIndex + 1 + sessionItems.length),
      liveSessions.length > 0 ? toDisplayText("Sessions") : undefined,
      sessionLabels,
      liveSessions.length,
    );
    menu.getMenuItemById("pause")!.checked = paused;
    const nextState = paused ? "paused" : queue.size + waitingSessionCount > 0 ? "waiting" : "idle";
    if (state !== nextState) tray.setImage(loadIcon(nextState));
    state = nextState;
    tray.setToolTip(`Plainsight: ${headline}`);
    if (process.platform === "darwin") tray.setTitle(queue.size > 0 ? String(queue.size) : "");
    // Linux shows a change only once the menu is set again.
    tray.setContextMenu(menu);

    clearTimeout(ageRefreshTimer);
    if (queue.size + liveSessions.length > 0) ageRefreshTimer = setTimeout(scheduleRedraw, MINUTE_MS);
  };
  const scheduleRedraw = createThrottle(updateMenu, REDRAW_DELAY_MS);
  queue.on("added", scheduleRedraw).on("updated", scheduleRedraw).on("removed", scheduleRedraw);
  sessions.on("changed", scheduleRedraw);
  settings.on("changed", scheduleRedraw);
  updateMenu();
  return tray;
}

function loadIcon(state: string): Electron.NativeImage {
  return nativeImage.createFromPath(
    getAssetPath(`icons/tray-${state}${process.platform === "darwin" ? "Template" : ""}.png`),
  );
}

/** Shows `heading`, `labels` and the number of entries that are not listed, and hides the remaining `items`. */
function relabelSection(
  items: Electron.MenuItem[],
  heading: DisplayText | undefined,
  labels: DisplayText[],
  totalCount: number,
): void {
  const unlistedCount = totalCount - labels.length;
  const texts = [
    heading,
    ...labels,
    unlistedCount > 0 ? formatDisplayText`and ${unlistedCount} more…` : undefined,
  ];
  for (const [index, item] of items.entries()) {
    item.label = escapeMnemonics(texts[index] ?? toDisplayText(""));
    item.visible = texts[index] !== undefined;
  }
}

function formatHeadline(requestCount: number, waitingSessionCount: number): DisplayText {
  if (requestCount > 0 || waitingSessionCount === 0) return formatPendingCount(requestCount);
  return waitingSessionCount === 1
    ? toDisplayText("1 session is waiting for you")
    : formatDisplayText`${waitingSessionCount} sessions are waiting for you`;
}

function formatRequestLabel(
  { view: { summary }, arrivedAt }: PendingRequest,
  caller: SessionName,
): DisplayText {
  return formatDisplayText`${formatRiskPrefix(summary)}${formatSessionName(caller)} · ${formatAgeLabel(arrivedAt)} · ${truncateDisplayText(summary.headline, 72)}`;
}

function formatSessionLabel(session: SessionView): DisplayText {
  return formatDisplayText`${formatSessionName(session)} · ${toDisplayText(session.state)} · ${formatAgeLabel(session.stateChangedAt)}`;
}

/** A menu takes `&` for a mnemonic. Electron itself doubles the `_` that Linux menus would take for one. */
function escapeMnemonics(label: DisplayText): string {
  return label.replaceAll("&", "&&");
}
