#!/usr/bin/env bash
# Installs tunedb in each way that users do, and runs it: from its crate, from a wheel, by pre-commit and by the action.
# Usage: package.sh PYTHON, where that Python has pre-commit.
set -euo pipefail

repo=$PWD
python=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# All of them build without optimisation and share their dependencies, or this would take a quarter of an hour.
export CARGO_TARGET_DIR=$repo/target/installs MATURIN_PEP517_ARGS="--profile dev"
mkdir "$work/quick"
cat > "$work/quick/cargo" << EOF
#!/bin/sh
exec "$(command -v cargo)" "\$@" --debug --quiet
EOF
chmod +x "$work/quick/cargo"

# Runs the first two commands in an empty folder, with no variable but a PATH that holds only this tunedb.
try() {
    cd "$(mktemp -d -p "$work")"
    env -i PATH="$1" tunedb init
    env -i PATH="$1" tunedb update "$repo/examples/h200" > /dev/null
    test -f data/kernels/xdot.toml
    grep -q NVIDIA_H200 generated/xdot.rs
    cd "$repo"
}

echo "-- The crate"
cargo package --locked --no-verify --allow-dirty --quiet --target-dir "$work"
crate=$(echo "$work"/package/tunedb-*.crate)
size=$(wc -c < "$crate")
echo "The crate has $size bytes"
[ "$size" -lt 1000000 ]
tar -xzf "$crate" -C "$work"
"$work/quick/cargo" install --locked --root "$work/from-crate" --path "$work/$(basename "$crate" .crate)"
try "$work/from-crate/bin"

echo "-- The wheel"
export PIP_DISABLE_PIP_VERSION_CHECK=1
"$python" -m pip wheel --quiet --wheel-dir "$work/wheels" .
"$python" -m venv "$work/from-wheel"
"$work/from-wheel/bin/pip" install --quiet --no-index "$work"/wheels/tunedb-*.whl
try "$work/from-wheel/bin"

echo "-- The action"
PATH=$work/quick:$work/from-wheel/bin:$PATH "$python" -B .ci/action.py

echo "-- The hooks"
export PRE_COMMIT_HOME=$work/pre-commit
cd "$(mktemp -d -p "$work")"
git init --quiet
"$work/from-wheel/bin/tunedb" --db tuning init
printf '\n[[source]]\npath = "../results"\n' >> tuning/tunedb.toml
cp -r "$repo/examples/h200" results
cat > .pre-commit-config.yaml << EOF
repos:
  - repo: $repo
    rev: $(git -C "$repo" rev-parse HEAD)
    hooks:
      - { id: tunedb-update, args: [--db, tuning] }
      - { id: tunedb-check, args: [--db, tuning] }
      - { id: tunedb-generate-check, args: [--db, tuning] }
EOF
hook() { git add -A && "$python" -m pre_commit run "$@"; }
# The hook fails, and says this.
refuses() { { hook "$1" || echo refused; } | tr '\n' ' ' | grep "$2.* refused" > /dev/null; }
hook tunedb-update || true
grep -q NVIDIA_H200 generated/xdot.rs
hook
rm generated/xdot.rs
refuses tunedb-generate-check "out of date: generated/xdot.rs"
echo "<<<<<<< HEAD" >> tuning/kernels/xdot.toml
refuses tunedb-check xdot.toml
