#!/usr/bin/env bash
# Runs the wgpu example on Mesa's software Vulkan, as a device that the database does not know.
# Usage, from the repository root: .ci/wgpu.sh TUNEDB_BINARY
# Needs Debian's mesa-vulkan-drivers.
set -euo pipefail

tunedb=$(realpath "${1:?give the path of the tunedb binary}")
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}/wgpu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A copy, since this changes the example's database.
tar -c --exclude=target Cargo.toml src templates tests docs examples/wgpu-matmul | tar -xm -C "$work"
cd "$work/examples/wgpu-matmul"
rm -f choice.txt trials.csv
# Software Vulkan alone, even on a machine with a GPU.
VK_DRIVER_FILES=$(echo /usr/share/vulkan/icd.d/lvp_icd*.json)
export VK_DRIVER_FILES XDG_RUNTIME_DIR=$work
unset TUNEDB_DIR

# Runs the example, whose output must have a line that matches each argument.
expect() {
    cargo run --quiet --locked -- 128 2>&1 >> trials.csv | tee printed.txt
    for line in "$@"; do
        grep -q -- "$line" printed.txt || { echo "error: no line matches: $line" >&2; exit 1; }
    done
}

cargo fmt --check
cargo clippy --quiet --locked --all-targets -- -D warnings
cargo test --quiet --locked --lib

"$tunedb" remove --device 'llvmpipe (LLVM 15.0.6, 256 bits)'
expect '^level: *global$' ': 20 timed .* 0 failed' '^chosen: .*verified$'
expect '^chosen: .*verified$'
[ "$(wc -l < trials.csv)" = 21 ] || { echo "error: the second start ran the trials again" >&2; exit 1; }
"$tunedb" import trials.csv
"$tunedb" check
expect '^level: *device$' '^chosen: .*verified$'
