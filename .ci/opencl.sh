#!/usr/bin/env bash
# Checks the example crates, and runs two real tuners on PoCL through to a lookup.
# Usage, from the repository root: .ci/opencl.sh TUNEDB_BINARY
# Needs python3, and Debian's clblast-utils, pocl-opencl-icd and ocl-icd-opencl-dev.
set -euo pipefail

tunedb=$(realpath "${1:?give the path of the tunedb binary}")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# A copy, since tuning changes the example's database.
mkdir "$work/repo"
tar -c --exclude=target Cargo.toml src templates generated docs examples | tar -xm -C "$work/repo"
export CARGO_TARGET_DIR=$work/target POCL_CACHE_DIR=$work/pocl
# PoCL alone, even on a machine with a GPU.
export OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd
unset TUNEDB_DIR

expect_line() {
    grep -q -- "$1" "$2" || { echo "error: no line of $2 matches: $1" >&2; exit 1; }
}

for example in wgpu-query opencl-matmul; do
    echo "== $example: format, lints and tests"
    cd "$work/repo/examples/$example"
    cargo fmt --check
    cargo clippy --quiet --locked --all-targets -- -D warnings
    cargo test --quiet --locked
done

echo "== opencl-matmul: tune, update, rebuild and run"
cd "$work/repo/examples/opencl-matmul"
size=128
# The shipped CPU may be this machine's, and would reach level `device` with no tuning.
"$tunedb" remove --device 'pthread-haswell-AMD EPYC'
cargo run --quiet --locked -- $size | tee before.txt
expect_line '^level: *global$' before.txt

cargo run --quiet --locked --bin tune -- $size > results.csv
if grep ',failed$' results.csv; then
    echo "error: PoCL should run every configuration correctly" >&2
    exit 1
fi
"$tunedb" update results.csv
"$tunedb" check
cargo run --quiet --locked -- $size | tee after.txt
expect_line '^level: *device$' after.txt

python3 - <<'PYTHON'
import csv, re, sys

rows = list(csv.DictReader(open("results.csv")))
line = next(line for line in open("after.txt") if line.startswith("chosen:"))
chosen = dict(re.findall(r"-D(\w+)=(\d+)", line))
[row] = [row for row in rows if chosen.items() <= row.items()]
if float(row["time_ms"]) != min(float(row["time_ms"]) for row in rows):
    sys.exit(f"error: {chosen} is not a fastest row of results.csv")
PYTHON

echo "== clblast_tuner_xdot: tune, update and look up"
mkdir -p "$work/clblast/results"
cd "$work/clblast/results"
clblast_tuner_xdot -precision 32 > ../tuner.log || { cat ../tuner.log; exit 1; }
cd ..
"$tunedb" init
"$tunedb" update results

python3 - "$tunedb" <<'PYTHON'
import json, subprocess, sys

# Each file tunes one of the two parameters.
runs = {f"WGS{part}": json.load(open(f"results/clblast_xdot_{part}_32.json")) for part in (1, 2)}
device = runs["WGS1"]["device"]
lookup = [sys.argv[1], "lookup", "xdot", "--precision", "f32", "--device", device]
answer = json.loads(subprocess.check_output(lookup))
print(device, answer)
if answer["level"] != "device":
    sys.exit(f"error: {device} got level {answer['level']}")
for name, run in runs.items():
    best = min(row["time"] for row in run["results"])
    fastest = [row["parameters"][name] for row in run["results"] if row["time"] == best]
    if answer["params"][name] not in fastest:
        sys.exit(f"error: {name} is {answer['params'][name]}, but the tuner's fastest are {fastest}")
PYTHON
