/** Electron's entry under `npm run dev`. It takes the watcher's IPC messages, so the product needs no code for them. */
const { join } = require("node:path");
const { app, BrowserWindow } = require("electron");

process.on("message", (message) => {
  if (message === "reload") for (const window of BrowserWindow.getAllWindows()) window.reload();
});
// The watcher closes the channel to stop the app, and the system does if the watcher is killed.
process.on("disconnect", () => app.quit());

app.on("browser-window-created", (_event, { webContents }) => {
  webContents.on("console-message", ({ message }) => console.error(`[window] ${message}`));
});

// The app focuses its window as it starts. After a save, the keyboard must stay with the editor.
if (process.argv.includes("--restarted")) {
  app.once("browser-window-created", (_event, window) => {
    const { show, focus } = window;
    Object.assign(window, { show: window.showInactive, focus: () => {} });
    setImmediate(() => Object.assign(window, { show, focus }));
  });
}

require(join(app.getAppPath(), "dist", "main", "index.cjs"));
