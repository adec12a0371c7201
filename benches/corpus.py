"""Synthetic CLBlast tuner files: the H100's results, perturbed for each made-up device.

The same arguments always give the same bytes.
"""

import json
import random
import tarfile
from pathlib import Path
from typing import Any

Json = dict[str, Any]

VENDORS = ["NVIDIA", "NVIDIA", "NVIDIA", "AMD", "AMD", "Intel", "QUALCOMM", "ARM"]
FREE = {"STRM", "STRN", "PADA", "PADB", "WGS2", "WGS3"}


def templates() -> dict[str, Json]:
    with tarfile.open(Path(__file__).with_name("h100.tar.gz")) as archive:
        files = {member.name: archive.extractfile(member) for member in archive}
        return {name: json.load(file) for name, file in sorted(files.items()) if file}


def identity(index: int) -> dict[str, str]:
    vendor = VENDORS[index % len(VENDORS)]
    family = index // len(VENDORS) % 9
    architectures = {"NVIDIA": f"SM{family + 2}.0", "AMD": f"gfx{family + 6}00"}
    name = f"Synthetic {index:04}"
    return {
        "clblast_device_vendor": vendor,
        "clblast_device_architecture": architectures.get(vendor, ""),
        "clblast_device_name": name,
        "device": name,
        "device_vendor": vendor,
        "platform_vendor": vendor,
        "device_extra_info": "",
    }


def perturbed(results: list[Json], rng: random.Random) -> list[Json]:
    speed = rng.uniform(2, 50)
    taste: dict[tuple[str, int], float] = {}
    kept: list[Json] = []
    for result in results:
        if kept and len(results) > 20 and rng.random() < 0.005:
            continue
        time = result["time"] * speed * rng.lognormvariate(0, 0.02)
        for setting in result["parameters"].items():
            if setting not in taste:
                taste[setting] = rng.lognormvariate(0, 0.08)
            time *= taste[setting]
        kept.append({**result, "time": max(round(time, 3), 0.001)})
    return kept


def sampled(results: list[Json], times: int, rng: random.Random) -> list[Json]:
    """`times` as many configurations, of which devices share few.

    Two parameters of each are scaled by a random factor: those that no constraint
    names, where the kernel has such, so that most configurations stay valid.
    """
    names = sorted(set(results[0]["parameters"]) - {"PRECISION"})
    varied = ([name for name in names if name in FREE] or names)[-2:]

    def drawn(result: Json) -> Json:
        parameters = dict(result["parameters"])
        for name in varied:
            parameters[name] = max(parameters[name], 1) * rng.randrange(1, 100)
        return {**result, "parameters": parameters}

    return [drawn(result) for result in results for _ in range(times)]


def write(folder: Path, devices: range, times: int = 1) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    files = templates()
    for index in devices:
        rng = random.Random(index)
        for name, template in files.items():
            results = template["results"]
            if times > 1:
                results = sampled(results, times, rng)
            run = {**template, **identity(index), "results": perturbed(results, rng)}
            (folder / f"{index:04}_{name}").write_text(json.dumps(run))
