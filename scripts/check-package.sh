#!/usr/bin/env bash
# Installs the package as users do, from its tarball and from a git URL, each into an empty folder, and tests both.
# The git URL has only what is committed.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'wait; rm -rf "$work"' EXIT

install() {
  mkdir "$work/$1"
  npm install --prefix "$work/$1" --prefer-offline --no-audit --no-fund "$2"
}

# This one builds from scratch, and takes longest.
install git "git+file://$PWD#$(git rev-parse HEAD)" &
from_git=$!
npm pack --silent --pack-destination "$work"
install tarball "$work"/q3mesh-*.tgz
wait "$from_git"

PACKAGE_INSTALLS="$work/tarball:$work/git" \
  scripts/isolated.sh node_modules/.bin/jest --selectProjects engine --testMatch '**/package.check.ts'
