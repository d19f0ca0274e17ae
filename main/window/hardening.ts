import { app, session } from "electron";

/** Call before the app is ready. Disables name resolution, proxies, navigation and new windows. */
export function hardenProcess(): void {
  app.commandLine.appendSwitch("host-resolver-rules", "MAP * ~NOTFOUND");
  app.commandLine.appendSwitch("no-proxy-server");
  app.on("web-contents-created", (_event, contents) => {
    contents.setWindowOpenHandler(() => ({ action: "deny" }));
    contents.setWebRTCIPHandlingPolicy("disable_non_proxied_udp");
    contents
      .on("will-navigate", preventDefault)
      .on("will-frame-navigate", preventDefault)
      .on("will-attach-webview", preventDefault);
  });
}

export function hardenSession(): void {
  const { defaultSession } = session;
  defaultSession.setPermissionRequestHandler((_contents, _permission, grant) => grant(false));
  defaultSession.setPermissionCheckHandler(() => false);
  defaultSession.on("will-download", preventDefault);
  // A dictionary is downloaded for each language, even with the checker off.
  defaultSession.setSpellCheckerEnabled(false);
  defaultSession.setSpellCheckerLanguages([]);
}

function preventDefault(event: Electron.Event): void {
  event.preventDefault();
}
