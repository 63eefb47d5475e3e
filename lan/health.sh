#!/usr/bin/env bash
# Succeeds if the game server on this host answers. It is no Node script because it also runs while lag is measured.
set -eu
exec 3<>/dev/udp/127.0.0.1/27960
printf '\377\377\377\377getinfo' >&3
timeout 2 head -c 16 <&3 | grep -qa infoResponse
