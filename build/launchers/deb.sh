#!/bin/sh
exec /opt/Plainsight/resources/bin/plainsight "$@"
