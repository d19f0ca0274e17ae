import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type App, test } from "./harness.ts";

/** For tests that press real keys or watch the real notification daemon. */
export function requireX11() {
  test.skip(process.platform !== "linux", "It drives X11 and D-Bus.");
}

export function xdotool(...args: (string | number)[]) {
  return execFileSync("xdotool", args.map(String), { encoding: "utf8" }).trim();
}

export function countDisplayedNotifications() {
  return Number(execFileSync("dunstctl", ["count", "displayed"], { encoding: "utf8" }));
}

/** Records the title and body of each Notify call that reaches the daemon. */
export async function watchNotifications() {
  const monitor = spawn("dbus-monitor", ["interface='org.freedesktop.Notifications',member='Notify'"]);
  let log = "";
  monitor.stdout.setEncoding("utf8").on("data", (text) => {
    log += text;
  });
  await once(monitor.stdout, "data");
  return {
    all: () =>
      Array.from(
        log.matchAll(/member=Notify\n.*\n.*\n.*\n {3}string "(.*)"\n {3}string "([^]*?)"\n {3}array/g),
        ([, title, body]) => ({ title, body }),
      ),
    stop: () => monitor.kill(),
  };
}

/** Returns a function that lists the visible labels of the tray's current context menu. */
export async function watchTray({ electron }: App) {
  await electron.evaluate(({ Tray }) => {
    const { setContextMenu } = Tray.prototype;
    Tray.prototype.setContextMenu = function (menu) {
      globalThis.trayMenu = menu;
      setContextMenu.call(this, menu);
    };
  });
  return () =>
    electron.evaluate(
      () => globalThis.trayMenu?.items.flatMap(({ label, visible }) => (visible ? label : [])) ?? [],
    );
}

/** Moves the real pointer onto a button. */
export async function movePointerToButton(app: App, name: string | RegExp) {
  const box = (await app.getButton(name).boundingBox())!;
  const { x, y } = await app.electron.evaluate(({ BrowserWindow }) =>
    BrowserWindow.getAllWindows()
      .find((window) => window.title === "Plainsight")!
      .getContentBounds(),
  );
  xdotool("mousemove", Math.round(x + box.x + box.width / 2), Math.round(y + box.y + box.height / 2));
}

/** Opens and focuses a second window, titled `Editor`. */
export async function focusOtherWindow({ electron }: App) {
  await electron.evaluate(async ({ BrowserWindow }) => {
    const editor = new BrowserWindow({ x: 0, y: 0, width: 200, height: 100, title: "Editor" });
    if (!editor.isFocused()) await new Promise((resolve) => editor.once("focus", resolve));
  });
}

/** Focuses the Plainsight window through the window manager, as Alt+Tab does. */
export function switchToWindow() {
  xdotool("search", "--sync", "--onlyvisible", "--name", "^Plainsight$", "windowactivate", "--sync");
}

/** Returns an empty string while no window has the focus. Throwing would end an `expect.poll`. */
export function getFocusedWindowTitle(): string {
  return spawnSync("xdotool", ["getactivewindow", "getwindowname"], { encoding: "utf8" }).stdout.trim();
}

export function typeText(text: string) {
  xdotool("type", "--delay", 15, text);
}

/** Returns the X11 position and size of the visible window. */
export function getWindowGeometry() {
  const geometry = xdotool(
    "search",
    "--sync",
    "--onlyvisible",
    "--name",
    "^Plainsight$",
    "getwindowgeometry",
  );
  const [x, y, width, height] = /Position: (-?\d+),(-?\d+)[^]*Geometry: (\d+)x(\d+)/
    .exec(geometry)!
    .slice(1)
    .map(Number);
  return { x, y, width, height };
}

/** Returns ImageMagick's histogram of the screen, which names each color as `#RRGGBB`. */
export function captureScreenColors(): string {
  const args = ["x:root", "-sample", "10%", "-depth", "8", "-format", "%c", "histogram:info:-"];
  return execFileSync("convert", args, { encoding: "utf8" });
}
