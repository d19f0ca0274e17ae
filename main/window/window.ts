import { EventEmitter } from "node:events";
import { join } from "node:path";
import { app, BrowserWindow, type IpcMainInvokeEvent, nativeTheme, screen } from "electron";
import { getDataDirectory } from "../../app/platform/locations.ts";
import type { MainProcessEvent, Obstruction } from "../../app/protocol/bridge.ts";
import { getAssetPath } from "../assets.ts";
import { type Bounds, clampBounds, readBounds, writeBounds } from "./bounds-file.ts";
import { findObstruction, type WindowGeometry } from "./obstruction.ts";
import { PAGE_URL } from "./page.ts";
import { isWayland } from "./wayland.ts";

/** Destroys a hidden window after this long: it uses a third of the app's memory, and is quick to recreate. */
const IDLE_TIMEOUT_MS = Number(process.env.PLAINSIGHT_IDLE_MS) || 2 * 60 * 1000;
/** A renderer that crashes within this time of the previous crash is not restarted automatically. */
const CRASH_LOOP_MS = 1000;
/** Debounces the `move` and `resize` events of a drag. */
const SAVE_BOUNDS_DELAY_MS = 500;
const DEFAULT_SIZE = { width: 960, height: 660 };
const MIN_SIZE = { minWidth: 320, minHeight: 320 };

/** The app's only window. It is created on demand, and all of its state is also in the main process. */
export class AppWindow extends EventEmitter<{ activated: []; unobstructed: []; closed: [] }> {
  #window: BrowserWindow | undefined;
  readonly #boundsPath = join(getDataDirectory(), "window.json");
  #bounds = readBounds(this.#boundsPath);
  #saveBoundsTimer: NodeJS.Timeout | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #isObstructed = false;
  #crashedAt = 0;
  #isQuitting = false;

  constructor() {
    super();
    app.on("before-quit", () => {
      this.#isQuitting = true;
      this.#saveBounds();
    });
  }

  get browserWindow(): BrowserWindow | undefined {
    return this.#window;
  }

  get isVisible(): boolean {
    return this.#window !== undefined && this.#window.isVisible() && !this.#window.isMinimized();
  }

  get isFocused(): boolean {
    return this.isVisible && this.#window!.isFocused();
  }

  /** Returns why the page cannot be read in full at the window's current bounds, and sends that to the page. */
  refreshObstruction(): Obstruction | undefined {
    const wasObstructed = this.#isObstructed;
    const obstruction = this.isVisible ? findObstruction(getGeometry(this.#window!)) : undefined;
    this.#isObstructed = obstruction !== undefined;
    if (obstruction || wasObstructed) this.sendEvent({ type: "obstruction", obstruction });
    if (!obstruction && wasObstructed) this.emit("unobstructed");
    return obstruction;
  }

  /** Shows and focuses the window. Call only in response to a user action. */
  focus(): void {
    const window = this.#ensureWindow();
    if (window.isMinimized()) window.restore();
    window.show();
    // A menu-bar app does not become the active one by showing a window.
    if (process.platform === "darwin") app.focus({ steal: true });
    window.focus();
  }

  /** Raises the window without taking keyboard focus, where the platform permits. */
  showInactive(): void {
    const window = this.#ensureWindow();
    if (window.isMinimized()) return;
    if (isWayland()) return window.show();
    if (!window.isVisible()) window.showInactive();
    window.moveTop();
  }

  /** Restoring a minimized window would focus it. A new window can be shown without focus. */
  destroyIfMinimized(): void {
    if (this.#window?.isMinimized()) this.#destroyWindow();
  }

  hide(): void {
    this.#saveBounds();
    // Hidden while minimized, it would stay minimized, with no taskbar entry to bring it back.
    if (this.#window?.isMinimized()) return this.#destroyWindow();
    // On X11, a window that was hidden with the keyboard would get no keys when Alt+Tab next reaches it.
    if (process.platform === "linux" && this.#window?.isFocused()) this.#window.blur();
    this.#window?.hide();
    // Otherwise macOS leaves the keyboard with an app that has no window.
    if (process.platform === "darwin") app.hide();
  }

  sendEvent(event: MainProcessEvent): void {
    if (this.#window && !this.#window.isDestroyed() && !this.#window.webContents.isCrashed())
      this.#window.webContents.send("notice", event);
  }

  isSender({ sender, senderFrame }: IpcMainInvokeEvent): boolean {
    return (
      sender === this.#window?.webContents && senderFrame === sender.mainFrame && senderFrame.url === PAGE_URL
    );
  }

  #ensureWindow(): BrowserWindow {
    clearTimeout(this.#idleTimer);
    if (process.platform === "darwin") app.show();
    this.#window ??= this.#createWindow();
    // A window manager positions a window again each time it is mapped, and the displays may have changed.
    const bounds =
      this.#window.isVisible() || this.#window.isMinimized() ? undefined : this.#getClampedBounds();
    if (bounds) this.#window.setBounds(bounds);
    return this.#window;
  }

  #getClampedBounds(): Bounds | undefined {
    return this.#bounds && clampBounds(this.#bounds, screen.getDisplayMatching(this.#bounds).workArea);
  }

  #saveBounds(): void {
    clearTimeout(this.#saveBoundsTimer);
    if (!this.isVisible || this.#window!.isFullScreen()) return;
    const bounds = this.#window!.getBounds();
    if (JSON.stringify(bounds) === JSON.stringify(this.#bounds)) return;
    this.#bounds = bounds;
    writeBounds(this.#boundsPath, bounds);
  }

  #watchGeometry(window: BrowserWindow): void {
    const listener = (): void => void this.refreshObstruction();
    window.on("move", listener).on("resize", listener).on("show", listener).on("restore", listener);
    screen
      .on("display-added", listener)
      .on("display-removed", listener)
      .on("display-metrics-changed", listener);
    window.on("closed", () => {
      screen
        .off("display-added", listener)
        .off("display-removed", listener)
        .off("display-metrics-changed", listener);
    });
  }

  #createWindow(): BrowserWindow {
    const { workAreaSize } = screen.getPrimaryDisplay();
    const window = new BrowserWindow({
      width: Math.min(DEFAULT_SIZE.width, workAreaSize.width),
      height: Math.min(DEFAULT_SIZE.height, workAreaSize.height),
      ...this.#getClampedBounds(),
      // A Wayland compositor crops a window whose minimum size exceeds its tile, and does not tell it.
      ...(isWayland() ? undefined : MIN_SIZE),
      show: false,
      title: "Plainsight",
      icon: getAssetPath("icons/window.png"),
      backgroundColor: nativeTheme.shouldUseDarkColors ? "#16191d" : "#ffffff",
      webPreferences: {
        preload: getAssetPath("preload/index.cjs"),
        sandbox: true,
        contextIsolation: true,
        nodeIntegration: false,
        spellcheck: false,
        webgl: false,
        v8CacheOptions: "bypassHeatCheckAndEagerCompile",
        devTools: !app.isPackaged,
      },
    });
    window.setMenuBarVisibility(false);
    // A terminal in full screen has a Space of its own, where the window would otherwise not appear.
    if (process.platform === "darwin") {
      window.setVisibleOnAllWorkspaces(true, { visibleOnFullScreen: true, skipTransformProcessType: true });
    }
    const emitActivated = (): void => void this.emit("activated");
    window.on("show", emitActivated).on("focus", emitActivated).on("restore", emitActivated);
    window.on("focus", () => this.sendEvent({ type: "focus", isFocused: true }));
    const notifyBlur = (): void => this.sendEvent({ type: "focus", isFocused: false });
    window.on("blur", notifyBlur).on("hide", notifyBlur).on("minimize", notifyBlur);
    window.on("restore", () => this.sendEvent({ type: "focus", isFocused: window.isFocused() }));
    const scheduleSaveBounds = (): void => {
      clearTimeout(this.#saveBoundsTimer);
      this.#saveBoundsTimer = setTimeout(() => this.#saveBounds(), SAVE_BOUNDS_DELAY_MS);
    };
    window.on("move", scheduleSaveBounds).on("resize", scheduleSaveBounds);
    this.#watchGeometry(window);
    window.on("hide", () => {
      clearTimeout(this.#idleTimer);
      this.#idleTimer = setTimeout(() => {
        if (!window.isVisible()) this.#destroyWindow();
      }, IDLE_TIMEOUT_MS);
    });
    window.on("close", (event) => {
      if (this.#isQuitting) return;
      event.preventDefault();
      this.hide();
    });
    window.on("closed", () => {
      clearTimeout(this.#idleTimer);
      this.#window = undefined;
      this.emit("closed");
    });
    window.webContents.on("render-process-gone", () => setImmediate(() => this.#recoverFromCrash()));
    // It fails only if the window is closed or its renderer dies, and both are handled above.
    window.loadURL(PAGE_URL).catch(() => {});
    return window;
  }

  #recoverFromCrash(): void {
    const shouldReopen = this.isVisible && !this.#isQuitting && Date.now() - this.#crashedAt > CRASH_LOOP_MS;
    this.#crashedAt = Date.now();
    this.#destroyWindow();
    if (shouldReopen) this.showInactive();
  }

  #destroyWindow(): void {
    this.#saveBounds();
    this.#window?.destroy();
  }
}

function getGeometry(window: BrowserWindow): WindowGeometry {
  return {
    page: window.getContentBounds(),
    displays: screen.getAllDisplays().map(({ bounds }) => bounds),
    isPositionKnown: !isWayland(),
    zoomFactor: window.webContents.getZoomFactor(),
  };
}
