// The baseline: a minimal Electron app with a tray, a socket and a window, and Plainsight's Chromium settings.
const { createServer } = require("node:http");
const { join } = require("node:path");
const { app, BrowserWindow, Menu, Tray } = require("electron");

const home = process.env.PLAINSIGHT_HOME;
app.setPath("userData", join(home, "bare"));
app.disableHardwareAcceleration();
app.commandLine.appendSwitch("enable-features", "NetworkServiceInProcess2");
Menu.setApplicationMenu(null);
app.on("window-all-closed", () => {});

let window;
let tray;
let idleTimer;
async function showText(text) {
  clearTimeout(idleTimer);
  const isNew = !window;
  window ??= new BrowserWindow({ width: 960, height: 660, show: false });
  window.showInactive();
  if (isNew) await window.loadFile(join(__dirname, "index.html"));
  void window.webContents.executeJavaScript(`document.body.textContent = ${JSON.stringify(text)}`);
}

function destroyWindow() {
  window.destroy();
  window = undefined;
}

function hideWindow() {
  window.hide();
  idleTimer = setTimeout(destroyWindow, Number(process.env.PLAINSIGHT_IDLE_MS) || 2 ** 30);
}

createServer(async (request, response) => {
  if (request.method === "GET") return response.end();
  response.on("close", hideWindow);
  const { command } = JSON.parse(Buffer.concat(await request.toArray()));
  return app.whenReady().then(() => showText(command));
}).listen(join(home, "bare.sock"));

void app.whenReady().then(() => {
  tray = new Tray(join(__dirname, "../../../dist/icons/tray-idle.png"));
  return tray.setContextMenu(Menu.buildFromTemplate([{ role: "quit" }]));
});
