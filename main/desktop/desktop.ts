import { app, powerMonitor } from "electron";
import { formatDisplayText } from "../../app/display/display-text.ts";
import { sanitizeText } from "../../app/display/sanitize.ts";
import type { Settings, Status } from "../../app/protocol/bridge.ts";
import { formatCount } from "../../app/text/counts.ts";
import type { Chats } from "../chat/chats.ts";
import type { Core } from "../core/core.ts";
import { SNAPSHOTS_VERSION } from "../store/schema.ts";
import { showTerminal } from "../terminal/terminals.ts";
import { connectWindow } from "../window/actions.ts";
import { hardenSession } from "../window/hardening.ts";
import { servePage } from "../window/page.ts";
import { AppWindow } from "../window/window.ts";
import { WindowActivator } from "./window-activator.ts";
import { HIDDEN_FLAG, shouldStartHidden } from "./login-item.ts";
import { setApplicationMenu } from "./menu.ts";
import { Notifier } from "./notifications.ts";
import { Preferences } from "./preferences.ts";
import { SessionNotifier } from "./session-notifications.ts";
import { createTray } from "./tray.ts";

/** Creates the window, tray, notifications and global shortcut. Each subscribes to the queue independently. */
export function openDesktop(core: Core, chats: Chats): void {
  const { queue, approvals, sessions, store, settings, history, alerts } = core;
  hardenSession();
  servePage();
  setApplicationMenu();
  app.dock?.hide();

  const window = new AppWindow();
  const preferences = new Preferences(() => activator.focusOldest());
  const getStatus = (): Status => ({
    activeShortcut: preferences.activeShortcut,
    settings: omitPaths(settings.current),
    chats: chats.listViews(),
    problems: [
      store.problem ?? [],
      alerts.problems,
      chats.listProblems(),
      [history.erasure.problem ?? [], settings.problem ?? [], preferences.problems]
        .flat()
        .map((message) => ({ message })),
    ].flat(),
  });
  const sendStatus = (): void => window.sendEvent({ type: "status", status: getStatus() });
  const { showTurnReview } = connectWindow(window, core, chats, getStatus, () => activator.requestedId);
  const activator = new WindowActivator(window, core);
  const focusWindow = (id?: string): void => activator.focus(id);
  const notifier = new Notifier(core, focusWindow, () => activator.showAsNotificationFallback());
  const openSession = async (sessionId: string): Promise<void> => {
    const pending = queue
      .listRequests()
      .find((other) => sessions.getCallerName(other).sessionId === sessionId);
    if (pending || !(await showTerminal(sessions.getAgentProcess(sessionId)))) focusWindow(pending?.id);
  };
  new SessionNotifier(core, { openSession, openReview: showTurnReview }).subscribe();
  const tray = createTray(core, focusWindow, openSession);

  // A login item is written again at each start, since the app may have moved; one that is off is left alone.
  preferences.applySettings({
    ...settings.current,
    startAtLogin: settings.current.startAtLogin || undefined,
  });
  settings.on("changed", (change) => {
    preferences.applySettings(change);
    sendStatus();
  });
  const reportStoreProblem = (): void => {
    sendStatus();
    if (store.problem) notifier.showWarning(store.problem.message);
  };
  store.on("problem", reportStoreProblem);
  reportStoreProblem();
  history.erasure.on("problem", sendStatus);
  alerts.on("changed", sendStatus);
  chats.on("changed", sendStatus);
  alerts.on("added", (message, isNotice) => notifier.showWarning(message, isNotice));
  if (settings.current.snapshots && (store.migratedFromVersion ?? Infinity) < SNAPSHOTS_VERSION) {
    const retention = sanitizeText(formatCount(settings.current.snapshotRetentionDays, "day"));
    alerts.addAlert(
      formatDisplayText`Plainsight now keeps encrypted copies of the files that agents delete or overwrite, secrets included, for ${retention}. History restores them, and Settings can turn this off.`,
      { isNotice: true },
    );
  }

  powerMonitor.prependListener("resume", () => approvals.expireOverdue());
  app.on("second-instance", (_event, argv) => {
    if (!argv.includes(HIDDEN_FLAG)) focusWindow();
  });
  app.on("activate", () => focusWindow());
  app.on("will-quit", () => tray.destroy());
  if (!shouldStartHidden()) focusWindow();
  else if (queue.size > 0) activator.showForRequest();
}

function omitPaths({ snapshotExcludedProjects: _paths, ...settings }: Settings): Status["settings"] {
  return settings;
}
