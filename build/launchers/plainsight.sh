#!/bin/sh
# The `plainsight` command of a packaged app. It runs in the app's own Node, and may be linked to from anywhere.
self=$0
if [ -L "$self" ]; then self=$(readlink -f -- "$self"); fi
case $self in
  */*) resources=${self%/*}/.. ;;
  *) resources=.. ;;
esac

# Linux, macOS, and Git Bash on Windows.
for program in plainsight-app MacOS/Plainsight Plainsight.exe; do
  if [ -f "$resources/../$program" ]; then
    ELECTRON_RUN_AS_NODE=1 exec "$resources/../$program" "$resources/app.asar/dist/cli/index.cjs" "$@"
  fi
done
echo "plainsight: The app is not beside $self. Link to this command instead of copying it." >&2
exit 2
