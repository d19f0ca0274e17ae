import type { Core } from "../core/core.ts";
import { isWayland } from "../window/wayland.ts";
import type { AppWindow } from "../window/window.ts";

/** Decides when the window is shown, and which request it selects. */
export class WindowActivator {
  /** The request that the user asked for, for a window that has yet to load. */
  requestedId: string | undefined;
  readonly #window: AppWindow;
  readonly #core: Core;

  constructor(window: AppWindow, core: Core) {
    this.#window = window;
    this.#core = core;
    core.queue.on("added", () => this.showForRequest());
  }

  /** For a click on the tray or a notification, and for the shortcut. */
  focus(id?: string): void {
    this.requestedId = id;
    this.#window.sendEvent({ type: "select", id });
    this.#window.focus();
  }

  focusOldest(): void {
    this.focus(this.#core.queue.listRequests()[0]?.id);
  }

  showForRequest(): void {
    if (!this.#core.settings.current.notificationOnly && !isWayland()) this.#raiseWindow();
  }

  /** Shows the window after a notification failed, so that the request or problem is still seen. */
  showAsNotificationFallback(): void {
    if (this.#window.isFocused) return;
    // On Wayland, raising a visible window would also focus it.
    if (this.#window.isVisible && isWayland()) return;
    this.#window.destroyIfMinimized();
    this.#window.showInactive();
  }

  #raiseWindow(): void {
    const { queue } = this.#core;
    if (!this.#window.isVisible) this.#window.sendEvent({ type: "select" });
    // Do not raise a window that the user has covered while other requests are pending.
    if (!this.#window.isVisible || queue.size === 1) this.#window.showInactive();
  }
}
