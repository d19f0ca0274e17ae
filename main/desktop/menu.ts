import { Menu } from "electron";

/** The menu is visible only on macOS, but provides the edit, zoom and quit accelerators on every platform. */
export function setApplicationMenu(): void {
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      {
        label: "Plainsight",
        submenu: [{ role: "close" }, { role: "quit", accelerator: "CommandOrControl+Q" }],
      },
      { role: "editMenu" },
      {
        label: "View",
        submenu: [
          { role: "zoomIn" },
          { role: "zoomIn", accelerator: "CommandOrControl+=", visible: false },
          { role: "zoomOut" },
          { role: "resetZoom" },
        ],
      },
    ]),
  );
}
