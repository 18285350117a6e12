#!/usr/bin/env bash
# Builds the archive, the wheel and the npm packages of a release into dist/. It needs maturin[zig] and npm.
# Usage: .github/package.sh TAG TARGET
set -euo pipefail
cd "$(dirname "$0")/.."
tag=$1 target=$2
name="clinescope-$tag-$target"

# Zig links against an old C library, so the programs also run on systems older than the one that builds them.
for_old_systems=
[[ $target != *linux* ]] || for_old_systems="--zig --compatibility manylinux2014"
# shellcheck disable=SC2086 # It holds several words, or none.
maturin build --profile dist --locked --bindings bin --target "$target" --out dist $for_old_systems

stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
mkdir -p "$stage/$name/bin"
suffix=
[[ $target != *windows* ]] || suffix=.exe
for program in clinescope clinescope-gate clinescope-corpus; do
    cp "${CARGO_TARGET_DIR:-target}/$target/dist/$program$suffix" "$stage/$name/bin"
done
node .github/npm/pack.js "$target" "$stage/$name/bin"
cp -r README.md LICENSE LIMITATIONS.md docs examples "$stage/$name"
if [ -n "$suffix" ]; then
    7z a "dist/$name.zip" "$stage/$name"
else
    tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
fi
