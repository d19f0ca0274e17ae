# Read by `npm run package`; see docs/packaging.md.
appId: app.plainsight
artifactName: ${name}-${version}-${os}-${arch}.${ext}
directories:
  output: release
# Everything is bundled: there are no dependencies to copy or rebuild.
files: [dist/**, "!dist/library", "!dist/types", LICENSE]
npmRebuild: false
publish: null
electronLanguages: [en, en-US]
extraResources:
  - { from: build/launchers/plainsight.sh, to: bin/plainsight }
afterPack: build/after-pack.mjs

electronFuses:
  # The `plainsight` command runs in the app's own Node.
  runAsNode: true
  onlyLoadAppFromAsar: true
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  # Changing a fuse invalidates the macOS signature, and electron-builder skips its own signing on pull requests.
  resetAdHocDarwinSignature: true

linux:
  target: [tar.gz, deb, AppImage]
  # `plainsight` is the command.
  executableName: plainsight-app
  icon: build/icons/icon.svg
  category: Development
  synopsis: Approval prompt for coding agents
  syncDesktopName: true
  desktop:
    entry:
      GenericName: Approval prompt
      Keywords: agent;approve;command;permission;

deb:
  # The format demands an address, and electron-builder a home page. Both are reserved names that lead nowhere.
  maintainer: The Plainsight authors <nobody@plainsight.invalid>
  packageCategory: devel
  depends:
    - curl
    - libasound2t64 | libasound2
    - libgbm1
    - libgtk-3-0t64 | libgtk-3-0
    - libnotify4
    - libnss3
    - libxss1
    - libxtst6
  # `Show terminal` runs xdotool, and `ss` from iproute2.
  recommends: [fonts-noto-core, fonts-noto-color-emoji, iproute2, xdotool]
  fpm: [build/launchers/deb.sh=/usr/bin/plainsight]
extraMetadata:
  homepage: https://plainsight.invalid

appImage:
  # In place of the default, which is --no-sandbox.
  executableArgs: [--start-app]
toolsets:
  # Its runtime needs no libfuse2.
  appimage: 1.0.3

mac:
  target: dmg
  icon: build/icons/icon.png
  category: public.app-category.developer-tools
  extendInfo:
    # In the menu bar, and not in the Dock.
    LSUIElement: true

win:
  target: nsis
  icon: build/icons/icon.png
  extraResources:
    - { from: build/launchers/plainsight.cmd, to: bin/plainsight.cmd }
    - { from: build/windows/user-path.ps1, to: user-path.ps1 }

nsis:
  include: build/windows/installer.nsh
  createDesktopShortcut: false
