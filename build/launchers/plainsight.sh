#!/bin/sh
# The `plainsight` command of a packaged app. It runs in the app's own Node, and may be linked to from anywhere.
self=$0
if [ -L "$self" ]; then self=$(readlink -f -- "$self"); fi
case $self in
  */*) resources=${self%/*}/.. ;;
  *) resources=.. ;;
esac

# The app's Node unsets these two. The command restores them for the programs that it starts.
export PLAINSIGHT_NODE_OPTIONS="${NODE_OPTIONS-}" PLAINSIGHT_NODE_EXTRA_CA_CERTS="${NODE_EXTRA_CA_CERTS-}"
unset NODE_OPTIONS NODE_EXTRA_CA_CERTS

# Linux, macOS, and Git Bash on Windows.
for program in plainsight-app MacOS/Plainsight Plainsight.exe; do
  if [ -f "$resources/../$program" ]; then
    ELECTRON_RUN_AS_NODE=1 exec "$resources/../$program" "$resources/app.asar/dist/cli/index.cjs" "$@"
  fi
done
echo "plainsight: The app is not beside $self. Link to this command instead of copying it." >&2
exit 2
