#!/bin/sh
# An AppImage is the `plainsight` command. Its mount ends with that command, so the app is started by running
# the AppImage again with --start-app. The stock AppRun knows only the app, and may turn its sandbox off unasked.
here=$(dirname -- "$(readlink -f -- "$0")")
if [ "${1-}" = --start-app ]; then
  shift
  exec "$here/plainsight-app" "$@"
fi
exec "$here/resources/bin/plainsight" "$@"
