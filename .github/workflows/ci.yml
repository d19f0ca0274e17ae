name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  # The end-to-end and package tests drive X11 and D-Bus, so only Linux runs them.
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      # As root, the scripts install the system packages that they need.
      - name: Lint, check types, and run the unit and end-to-end tests
        run: sudo env "PATH=$PATH" CI=true bash .ci/run
      - name: Test the tar.gz and the npm package
        run: |
          sudo git config --global --add safe.directory '*'
          sudo env "PATH=$PATH" CI=true npm run test:packages
      - name: Package
        run: sudo env "PATH=$PATH" npm run package -- tar.gz deb AppImage
      - name: Run the command of the AppImage and of the deb
        run: |
          cp release/*.AppImage "$RUNNER_TEMP/plainsight"
          "$RUNNER_TEMP/plainsight" --appimage-extract-and-run show 'echo ok' | grep -Fx 'echo ok'
          sudo apt-get install -y ./release/*.deb
          plainsight show 'echo ok' | grep -Fx 'echo ok'
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: |
            release/*.tar.gz
            release/*.deb
            release/*.AppImage
          if-no-files-found: error

  # No window is opened here.
  other:
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: macos
            runner: macos-latest
            tests: test/unit
            command: release/mac-arm64/Plainsight.app/Contents/Resources/bin/plainsight
            package: release/*.dmg
          - name: windows
            runner: windows-latest
            # The other unit tests need a POSIX shell, Unix sockets or POSIX paths.
            tests: test/unit/display test/unit/inspect
            command: release/win-unpacked/resources/bin/plainsight.cmd
            package: release/*.exe
    defaults:
      run: { shell: bash }
    steps:
      - name: Keep line endings as they are committed
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with: { persist-credentials: false }
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - name: Run the unit tests
        run: npm run test:unit -- ${{ matrix.tests }}
      - name: Package
        run: npm run package
      - name: Run the packaged command
        run: echo 'echo ok' | ${{ matrix.command }} show | grep -Fx 'echo ok'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: ${{ matrix.package }}
          if-no-files-found: error
