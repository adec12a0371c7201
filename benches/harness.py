#!/usr/bin/env python3
"""Compares the harness with criterion on the tutorial's kernel. Takes the path of tunedb, or builds it."""

import json
import re
import shutil
import sys
from pathlib import Path

from measure import ROOT, TUNEDB, WORK, build, output, report, run


def follow_the_tutorial(tunedb: Path) -> Path:
    """Gives the crate, and reports what its commands cost."""
    folder = WORK / "harness"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    page, seconds = (ROOT / "docs/tutorial.md").read_text(), 0.0
    for language, text in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if language != "sh":
            path = folder / text.split()[1]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
            continue
        for line in text.splitlines():
            if line.startswith("cd "):
                folder /= line[3:]
            else:
                script = f'tunedb() {{ "$0" "$@"; }}; {line}'
                seconds += run(folder, "sh", "-c", script, tunedb).cpu_seconds
    report("The whole tutorial", f"{seconds:.1f} s of CPU")
    return folder


def main() -> None:
    if not sys.argv[1:]:
        build()
    crate = follow_the_tutorial(Path(sys.argv[1]).resolve() if sys.argv[1:] else TUNEDB)
    shutil.copy(ROOT / "benches/harness.rs", crate / "examples")
    run(crate, "cargo", "add", "--dev", "--no-default-features", "criterion@0.8")
    said = output(crate, "cargo", "run", "-q", "--release", "--example", "harness")
    times = {}
    for path in crate.glob("target/criterion/*/new/estimates.json"):
        estimates = json.loads(path.read_text())
        typical = estimates["slope"] or estimates["mean"]
        times[path.parents[1].name] = typical["point_estimate"]
    best = min(times, key=lambda name: times[name])
    whole = float(re.findall(r"^criterion (\S+)", said, re.MULTILINE)[0])
    report(f"criterion chooses {best}", f"{whole:.1f} s")
    for seconds, name in re.findall(r"^harness (\S+) (\S+)", said, re.MULTILINE):
        slower, share = times[name] / times[best] - 1, float(seconds) / whole
        figure = f"{slower:.1%} slower by criterion, in {share:.2%} of its time"
        report(f"The harness chooses {name}", figure)


if __name__ == "__main__":
    main()
