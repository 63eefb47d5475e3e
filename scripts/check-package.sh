#!/usr/bin/env bash
# Installs the package as users do, from its tarball and from a git URL, each into an empty folder, and tests both.
# The git URL has only what is committed.
set -euo pipefail
cd "$(dirname "$0")/.."

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

install() {
  mkdir "$work/$1"
  npm install --prefix "$work/$1" --prefer-offline --no-audit --no-fund "$2"
}

npm pack --silent --pack-destination "$work"
install tarball "$work"/q3mesh-*.tgz
install git "git+file://$PWD#$(git rev-parse HEAD)"

PACKAGE_INSTALLS="$work/tarball:$work/git" \
  scripts/isolated.sh node_modules/.bin/jest --selectProjects engine --testMatch '**/package.check.ts'
