#!/usr/bin/env bash
# Installs tunedb from its crate and from a git URL, and runs the first two commands with each.
set -euo pipefail

repo=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cargo package --locked --no-verify --allow-dirty --quiet --target-dir "$work"
crate=$(echo "$work"/package/tunedb-*.crate)
size=$(wc -c < "$crate")
echo "The crate has $size bytes"
[ "$size" -lt 1000000 ]
tar -xzf "$crate" -C "$work"

install=(cargo install --locked --debug --quiet --target-dir "$repo/target/installs")
"${install[@]}" --root "$work/from-crate" --path "$work/$(basename "$crate" .crate)"
"${install[@]}" --root "$work/from-git" --git "file://$repo" tunedb

for root in from-crate from-git; do
    mkdir "$work/$root/project"
    cd "$work/$root/project"
    ../bin/tunedb init
    ../bin/tunedb update "$repo/examples/h200" > /dev/null
    test -f data/kernels/xdot.toml
    grep -q NVIDIA_H200 generated/xdot.rs
done
