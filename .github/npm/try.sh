#!/usr/bin/env bash
# Installs the tarballs in dist/ into a new folder, and runs each program from there.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
prefix=$(mktemp -d)
trap 'cd / && rm -rf "$prefix"' EXIT
cd "$prefix"

npm install --offline --no-audit --no-fund --omit=optional --prefix . "$root"/dist/clinescope-*.tgz
PATH="$prefix/node_modules/.bin:$PATH"
clinescope --demo
clinescope-corpus
code=0
clinescope-gate - --fail-on problem <"$root/examples/logs/demo.messages.json" || code=$?
[ "$code" = 1 ]
