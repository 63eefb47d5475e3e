#!/usr/bin/env bash
# Runs a command in a new network namespace that has only loopback, so that no engine can reach the outside.
set -euo pipefail
flags=(--net)
[ "$(id -u)" -eq 0 ] || flags+=(--map-root-user)
exec unshare "${flags[@]}" -- bash -c 'ip link set lo up && exec "$@"' isolated "$@"
