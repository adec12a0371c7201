"""Checks, for opencl.sh, that a chosen configuration is one that a tuner timed fastest."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path


def matmul() -> None:
    rows = list(csv.DictReader(Path("results.csv").read_text().splitlines()))
    lines = Path("after.txt").read_text().splitlines()
    line = next(line for line in lines if line.startswith("chosen:"))
    chosen = dict(re.findall(r"-D(\w+)=(\d+)", line))
    [row] = [row for row in rows if chosen.items() <= row.items()]
    if float(row["time_ms"]) != min(float(row["time_ms"]) for row in rows):
        sys.exit(f"error: {chosen} is not a fastest row of results.csv")


def xdot(tunedb: str) -> None:
    # Each file tunes one of the two parameters.
    for part in (1, 2):
        run = json.loads(Path(f"results/clblast_xdot_{part}_32.json").read_text())
        query = ["--precision", "f32", "--device", run["device"]]
        answer = json.loads(subprocess.check_output([tunedb, "lookup", "xdot", *query]))
        name, results = f"WGS{part}", run["results"]
        best = min(row["time"] for row in results)
        fastest = [row["parameters"][name] for row in results if row["time"] == best]
        if answer["level"] != "device" or answer["params"][name] not in fastest:
            sys.exit(f"error: the fastest {name} are {fastest}, not {answer}")
        print(run["device"], answer["level"], name, answer["params"][name])


if sys.argv[1] == "matmul":
    matmul()
else:
    xdot(sys.argv[2])
