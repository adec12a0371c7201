#!/usr/bin/env python3
"""Measures tunedb at CLBlast's size, as ratios within one run. For Linux."""

import argparse
import os
import shutil
import sys
from pathlib import Path

import corpus
from measure import (
    GIT,
    ROOT,
    TUNEDB,
    WORK,
    Cost,
    best,
    build,
    fresh,
    megabytes_on_disk,
    report,
    run,
)

DEVICES = 173
PARSE = (
    "import glob, json, sys\nfor p in glob.glob(sys.argv[1] + '/*'): json.load(open(p))"
)
NO_FLUSH = '#[no_mangle] pub extern "C" fn fsync(_: i32) -> i32 { 0 }'


def inputs(name: str, devices: range, times: int = 1) -> Path:
    folder = WORK / "inputs" / name
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        corpus.write(draft, devices, times)
        draft.rename(folder)
    return folder


def import_and_generate(name: str, files: Path) -> Cost:
    project = fresh(name)
    return run(project, TUNEDB, "import", files).then(run(project, TUNEDB, "generate"))


def commands(files: Path) -> Cost:
    WORK.mkdir(exist_ok=True)
    parse = best(lambda: run(WORK, sys.executable, "-c", PARSE, files))
    report("Python parses the files", f"{parse.seconds:.2f} s")

    def versus_parse(what: str, cost: Cost) -> None:
        ratio = cost.seconds / parse.seconds
        report(what, f"{ratio:.3f} x  {cost.seconds:.2f} s  {cost.megabytes:.0f} MB")

    versus_parse("update", best(lambda: run(fresh("base"), TUNEDB, "update", files)))
    whole = best(lambda: import_and_generate("base", files))
    versus_parse("import, then generate", whole)
    project = WORK / "base"
    report("the database on disk", f"{megabytes_on_disk(project / 'data'):.0f} MB")

    def command(*words: str) -> Cost:
        return best(lambda: run(project, TUNEDB, *words))

    versus_parse("generate", command("generate"))
    versus_parse("lookup xgemm", command("lookup", "xgemm", "--precision", "f32"))
    versus_parse("explain xgemm", command("explain", "xgemm", "--precision", "f32"))
    for words in [["init"], ["add", "data"], ["commit", "-m", "base"]]:
        run(project, *GIT, *words)
    run(project, TUNEDB, "import", inputs("one", range(DEVICES, DEVICES + 1)))
    versus_parse("diff HEAD, after one new device", command("diff", "HEAD"))
    for words in [["add", "data"], ["commit", "-m", "device"]]:
        run(project, *GIT, *words)
    generate = command("generate")
    for kernel in ["xdot", "xgemm"]:
        files = inputs("another", range(DEVICES + 1, DEVICES + 2))
        run(project, TUNEDB, "import", *files.glob(f"*{kernel}_1_32.json"))
        ratio = command("diff", "HEAD").seconds / generate.seconds
        report(f"diff HEAD, after one {kernel} file", f"{ratio:.2f} x generate")
        run(project, *GIT, "clean", "-fdq", "data")
    return whole


def mirroring(files: Path) -> None:
    """Times `update` on a source, at first and after one more file."""
    project = fresh("mirror")
    shutil.copytree(files, project / "results")
    with (project / "data" / "tunedb.toml").open("a") as settings:
        settings.write('[[source]]\npath = "../results"\n')
    first = run(project, TUNEDB, "update")
    report("the first update of a source", f"{first.seconds:.2f} s")

    def add(file: Path) -> Cost:
        file.rename(project / "held")
        run(project, TUNEDB, "update")
        (project / "held").rename(file)
        return run(project, TUNEDB, "update")

    for kernel in ["xdot", "xgemm"]:
        file = max((project / "results").glob(f"*{kernel}_1_32.json"))
        cost = best(lambda: add(file))  # noqa: B023
        ratio = cost.seconds / first.seconds
        report(f"one more {kernel} file", f"{ratio:.2f} x that  {cost.seconds:.2f} s")


def flushing(files: Path) -> None:
    """Times an import against one whose flushes return at once."""
    (WORK / "no_flush.rs").write_text(NO_FLUSH)
    run(WORK, "rustc", "--crate-type", "cdylib", "no_flush.rs")
    stub = f"LD_PRELOAD={WORK / 'libno_flush.so'}"

    def imported(*setting: str) -> Cost:
        project = fresh("flush")
        os.sync()
        return run(project, "env", *setting, TUNEDB, "import", files)

    flushed, unflushed = best(imported), best(lambda: imported(stub))
    ratio = flushed.seconds / unflushed.seconds
    report("import, over one that flushes nothing", f"{ratio:.2f} x")


def build_script() -> None:
    """Times the example's unoptimised build script, on every kernel of an export."""
    project = WORK / "base"
    run(project, TUNEDB, "export", "exported")
    report("its export on disk", f"{megabytes_on_disk(project / 'exported'):.1f} MB")
    crate = WORK / "consumer"
    (crate / "src").mkdir(parents=True, exist_ok=True)
    (crate / "Cargo.toml").write_text(
        '[package]\nname = "consumer"\nedition = "2024"\n[workspace]\n[dependencies]\n'
        f"tunedb = {{ path = '{ROOT}', default-features = false }}\n"
    )
    shutil.copy(ROOT / "Cargo.lock", crate)
    (crate / "src" / "main.rs").write_text(
        'fn main() { tunedb::Builder::new("exported").generate().unwrap() }'
    )
    run(crate, "cargo", "build", "--target-dir", "target")
    script = crate / "target" / "debug" / "consumer"
    cost = best(lambda: run(project, "env", "OUT_DIR=out", script))
    report("an unoptimised build script, on the export", f"{cost.seconds:.2f} s")


def scaling(base: Cost) -> None:
    for what, name, devices, times in [
        ("ten times the devices", "devices", 10 * DEVICES, 1),
        ("ten times the configurations, sampled", "sampled", DEVICES, 10),
    ]:
        files = inputs(name, range(devices), times)
        cost = best(lambda: import_and_generate(name, files), 2)  # noqa: B023
        time, memory = cost.seconds / base.seconds, cost.megabytes / base.megabytes
        report(what, f"{time:.1f} x the time, {memory:.1f} x the memory")
        shutil.rmtree(WORK / name)


def script(clblast: Path, files: Path, base: Cost) -> None:
    def on_a_copy(*command: str | Path) -> Cost:
        root = WORK / "clblast"
        shutil.rmtree(root, ignore_errors=True)
        for folder in ["include", "scripts", "src"]:
            shutil.copytree(clblast / folder, root / folder)
        (root / "scripts/database/database.json").write_text('{"sections": []}')
        return run(root, *command, files, root)

    theirs = on_a_copy(sys.executable, "scripts/database/database.py")
    ours = on_a_copy(TUNEDB, "clblast")
    report("database.py", f"{theirs.seconds:.0f} s  {theirs.megabytes:.0f} MB")
    for what, cost in [("import, then generate", base), ("tunedb clblast", ours)]:
        faster = theirs.seconds / cost.seconds
        report(what, f"{faster:.0f} times faster  {cost.megabytes:.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", action="store_true", help="also ten times the data")
    parser.add_argument(
        "--clblast", type=Path, help="a copy of CLBlast, whose script is then timed"
    )
    args = parser.parse_args()
    build()
    files = inputs("base", range(DEVICES))
    base = commands(files)
    mirroring(files)
    flushing(files)
    build_script()
    if args.scale:
        scaling(base)
    if args.clblast:
        script(args.clblast.resolve(), files, base)


if __name__ == "__main__":
    main()
