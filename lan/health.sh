#!/usr/bin/env bash
# Succeeds if the game server on this host answers, or with a path such as /healthz, prints the relay's answer to that.
# It is no Node script because it also runs while lag is measured.
set -eu
if [ $# -gt 0 ]; then
  exec 3<>/dev/tcp/127.0.0.1/27991
  printf 'GET %s HTTP/1.0\r\n\r\n' "$1" >&3
  answer=$(timeout 2 cat <&3)
  echo "${answer#*$'\r\n\r\n'}"
  [[ $answer == 'HTTP/1.1 200'* ]]
  exit
fi
exec 3<>/dev/udp/127.0.0.1/27960
printf '\377\377\377\377getinfo' >&3
timeout 2 head -c 16 <&3 | grep -qa infoResponse
