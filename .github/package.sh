#!/usr/bin/env bash
# Builds the archive and the wheel of a release into dist/. It needs maturin on PATH.
# Usage: .github/package.sh TAG TARGET
set -euo pipefail
cd "$(dirname "$0")/.."
tag=$1 target=$2
name="clinescope-$tag-$target"

maturin build --release --locked --bindings bin --target "$target" --out dist

stage=$(mktemp -d)
trap 'rm -r "$stage"' EXIT
mkdir -p "$stage/$name/bin"
suffix=
[[ $target != *windows* ]] || suffix=.exe
for program in clinescope clinescope-gate clinescope-corpus; do
    cp "${CARGO_TARGET_DIR:-target}/$target/release/$program$suffix" "$stage/$name/bin"
done
cp -r README.md LICENSE LIMITATIONS.md docs examples "$stage/$name"
if [ -n "$suffix" ]; then
    7z a "dist/$name.zip" "$stage/$name"
else
    tar -czf "dist/$name.tar.gz" -C "$stage" "$name"
fi
