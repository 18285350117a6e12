#!/usr/bin/env bash
# Builds for Windows on Debian, and runs the tests under Wine. Arguments go to `cargo test`.
# It needs micromamba, and: apt-get install --no-install-recommends gcc-mingw-w64-x86-64-win32 nasm wine wine64
# Set WORK to a folder to keep the toolchain and the build between runs.
set -euo pipefail
cd "$(dirname "$0")/.."
work=${WORK:-$(mktemp -d)} target=x86_64-pc-windows-gnu
library=$work/rust/lib/rustlib

export PATH=$work/rust/bin:$PATH LC_ALL=C.UTF-8 RUSTC_BOOTSTRAP=1
export CARGO_TARGET_DIR=$work/target CARGO_PROFILE_DEV_DEBUG=0
export CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=gcc CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="

# conda-forge has no standard library for the target, so it is built from source.
if [ ! -e "$library/$target/lib/rsend.o" ]; then
    micromamba create -y -q -p "$work/rust" -c conda-forge rust=1.94.0 rust-src=1.94.0
    mkdir -p "$library/$target/lib"
    for part in rsbegin rsend; do
        rustc --target $target --emit=obj -o "$library/$target/lib/$part.o" "$library/src/rust/library/rtstartup/$part.rs"
    done
fi

# Wine 8 lacks the library from which Rust takes random numbers.
random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [ ! -e "$random" ]; then
    wineboot -i
    # Wine links Documents and its like to the real home, where no test may write.
    find "$WINEPREFIX/drive_c/users" -type l -exec sh -c 'rm "$0" && mkdir "$0"' {} \;
    x86_64-w64-mingw32-gcc -shared -x c - -ladvapi32 -o "$random" <<'C'
int SystemFunction036(void *, unsigned long);
__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long count) { return (char)SystemFunction036(bytes, count); }
C
fi

# Wine has no git.
cargo test --locked -Zbuild-std --target $target --no-fail-fast "$@" -- --skip with_git
