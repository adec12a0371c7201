#!/usr/bin/env python3
"""Measures how each command's CPU time grows with ten times of one thing."""

import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import GIT, TUNEDB, build, fresh, report, run

HEADER = "kernel,device,backend,size.m,size.n,size.k,key.layout,A,B,time_ms\n"


@dataclass
class Problem:
    kernel: str = "k"
    device: str = "NVIDIA Card 0"
    backend: str = "CUDA"
    size: str = "8,8,8"
    key: str = "row"
    # Where there are more, each is slower and needs less memory, so all are candidates.
    configurations: int = 8


def device(index: int) -> str:
    return f"{['NVIDIA', 'AMD', 'Intel'][index % 3]} Card {index}"


def sizes(count: int) -> Iterator[Problem]:
    draw = random.Random(1)
    for index in range(count):
        size = ",".join(str(int(2 ** draw.uniform(3, 14))) for _ in range(3))
        yield Problem(device=device(index % 2), size=size)


def keys(count: int) -> Iterator[Problem]:
    return (Problem(key=f"v{index}") for index in range(count))


def kernels(count: int) -> Iterator[Problem]:
    return (Problem(kernel=f"k{index or ''}") for index in range(count))


def devices(count: int) -> Iterator[Problem]:
    return (Problem(device=device(index)) for index in range(count))


def backends(count: int) -> Iterator[Problem]:
    return (Problem(backend=f"api{index}") for index in range(count))


def candidates(count: int) -> Iterator[Problem]:
    return (Problem(device=device(index), configurations=count) for index in range(2))


def write_times(path: Path, problems: Iterator[Problem]) -> None:
    draw = random.Random(path.name)
    with path.open("w") as file:
        file.write(HEADER)
        for it in problems:
            labels = f"{it.kernel},{it.device},{it.backend},{it.size},{it.key}"
            for index in range(it.configurations):
                a, b = 8 * (1 + index // 2), 1 + index % 2
                share = index / it.configurations
                time = draw.uniform(1, 2) if it.configurations == 8 else 2 - share
                file.write(f"{labels},{a},{b},{time:.6f}\n")


def costs(
    problems: Callable[[int], Iterator[Problem]], count: int, file: str, entry: str
) -> dict[str, float]:
    """The CPU time of each command. `entry` goes into the database's `file` for each device."""
    project = fresh("growth")
    write_times(project / "first.csv", problems(count))
    write_times(project / "again.csv", problems(count))
    found = {"import": run(project, TUNEDB, "import", "first.csv").cpu_seconds}
    for words in [["init"], ["add", "data"], ["commit", "-m", "base"]]:
        run(project, *GIT, *words)
    path = project / "data" / file
    entries = dict.fromkeys(entry.replace("NAME", device(at)) for at in range(count))
    old = path.read_text() if path.exists() else ""
    new = "".join(entries)
    path.write_text(new + old if file.startswith("kernels") else old + new)
    found["retune"] = run(project, TUNEDB, "import", "again.csv").cpu_seconds
    commands = ["generate", "diff HEAD", "check", "evaluate", "report --out page.html"]
    commands += ["explain k --size m=9,n=9,k=9", "evaluate --trials 5"]
    for command in commands:
        tries = (run(project, TUNEDB, *command.split()) for _ in range(2))
        name = "trials" if "--trials" in command else command.split()[0]
        found[name] = min(cost.cpu_seconds for cost in tries)
    return found


def main() -> None:
    scope = "kernel = 'k'\ndevice = 'NAME'\nreason = 'x'\n"
    pin = f"[[pin]]\nparams = {{ A = 4, B = 1 }}\n{scope}"
    ban = f"[[ban]]\nwhere = 'A == 64'\n{scope}"
    build()
    for name, problems, count, file, entry in [
        ("sizes", sizes, 1000, "tunedb.toml", ""),
        ("keys", keys, 300, "tunedb.toml", ""),
        ("kernels", kernels, 100, "tunedb.toml", ""),
        ("devices", devices, 200, "tunedb.toml", ""),
        ("backends", backends, 20, "tunedb.toml", ""),
        ("candidates", candidates, 1000, "kernels/k.toml", "local_memory = 'A + B'\n"),
        ("pins", devices, 200, "overrides.toml", pin),
        ("bans", devices, 200, "overrides.toml", ban),
        ("aliases", devices, 200, "tunedb.toml", "'NAME X' = 'NAME'\n"),
    ]:
        if name in sys.argv[1:] or not sys.argv[1:]:
            few, many = (costs(problems, count * n, file, entry) for n in (1, 10))
            ratios = (f"{what} {many[what] / few[what]:.1f}" for what in few)
            report(f"{count} {name}, then ten times as many", ", ".join(ratios))


if __name__ == "__main__":
    main()
