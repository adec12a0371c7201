#!/usr/bin/env bash
# Type-checks for Windows, macOS and wasm32, and compares the Windows binary under Wine with the Linux one.
# Usage: .ci/systems.sh LINUX_BINARY. Needs micromamba, and Debian's wine and gcc-mingw-w64-x86-64-win32.
set -euo pipefail

repo=$PWD
linux=$(realpath "$1")
checked=(x86_64-pc-windows-msvc aarch64-apple-darwin)
wasm=wasm32-unknown-unknown
windows=x86_64-pc-windows-gnu

# A toolchain of its own, so that the other targets' libraries match the compiler whatever the machine has.
rust=$repo/target/ci-tools/rust
packages=(rust rust-src "${checked[@]/#/rust-std-}" "rust-std-$wasm")
[ -x "$rust/bin/cargo" ] || micromamba create -q -y -p "$rust" -c conda-forge "${packages[@]/%/=1.96.0}"
export PATH=$rust/bin:$PATH CARGO_TARGET_DIR=$repo/target/systems CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0

work=$(mktemp -d)
# Without Mono and Gecko, which Wine would offer to download.
export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
trap 'wineserver --wait; rm -rf "$work"' EXIT

RUSTFLAGS="-D warnings" cargo check --locked --quiet "${checked[@]/#/--target=}"
printf '#![no_std]\n#[path = "%s/generated/mod.rs"]\npub mod tuning;\n' "$repo" > "$work/generated.rs"
rustc --edition 2021 --crate-type lib --target "$wasm" --emit metadata -D warnings --out-dir "$work" "$work/generated.rs"
printf 'pub fn cpu() -> tuning::Device { tuning::Query::cpu(tuning::cpu!()).identify() }\n' >> "$work/generated.rs"
for target in "${checked[@]}"; do
    rustc --edition 2021 --crate-type lib --target "$target" --emit metadata -D warnings --out-dir "$work" "$work/generated.rs"
done

# conda-forge has no library for this target, and the other one needs Microsoft's linker.
RUSTC_BOOTSTRAP=1 cargo build --locked --quiet -Zbuild-std --target "$windows"
cp "$CARGO_TARGET_DIR/$windows/debug/tunedb.exe" "$work"
# Rust takes its random numbers from a library that Wine 8 lacks.
x86_64-w64-mingw32-gcc -shared -o "$work/bcryptprimitives.dll" -x c - -ladvapi32 <<'END'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) { return RtlGenRandom(data, size); }
END

# Makes a project in the folder $1, with the command that follows.
exercise() {
    mkdir -p "$1/project"
    cd "$1/project"
    shift
    cp -r "$repo/examples/h200" .
    for vendor in Radeon GeForce; do
        { echo kernel,device,A,time_ms; seq 100 | sed "s/.*/k,$vendor &,&,1.&/"; } > "$vendor.csv"
    done
    "$@" init
    printf '[[output]]\ntemplate = "clblast"\nout = "../cpp"\n' >> data/tunedb.toml
    "$@" update h200 > /dev/null
    "$@" generate --check
    "$@" update Radeon.csv > /dev/null &
    "$@" update GeForce.csv > /dev/null
    wait $!
    "$@" generate --check
    "$@" export small
    printf '[[output]]\ntemplate = "rust"\nout = "../../outside"\n' >> data/tunedb.toml
    { "$@" generate 2>&1 || true; } | grep 'outside the project' > /dev/null
}
exercise "$work/linux" "$linux"
exercise "$work/windows" wine "$work/tunedb.exe"
grep -q NVIDIA_H200 generated/xdot.rs
diff -r "$work/linux" "$work/windows"
