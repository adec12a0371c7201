#!/usr/bin/env python3
"""Measures generated Rust: its size, its diffs, its compile time and its lookups."""

import argparse
import json
import re
import shutil
from pathlib import Path

import growth
from measure import GIT, ROOT, TUNEDB, best, build, fresh, output, report, run

RUSTC = ["rustc", "-O", "--edition", "2024"]


def rust_files(project: Path) -> list[Path]:
    return list((project / "generated").rglob("*.rs"))


def lines(paths: list[Path]) -> str:
    return f"{sum(len(path.read_text().splitlines()) for path in paths)} lines"


def own_data() -> None:
    report("generated/xdot.rs", lines([ROOT / "generated" / "xdot.rs"]))
    project = fresh("one")
    (project / "times.csv").write_text(
        "kernel,device,type,A,time_ms\nk,My CPU,CPU,1,1\nk,My CPU,CPU,2,2\n"
    )
    run(project, TUNEDB, "update", "times.csv")
    report("everything for one kernel on one CPU", lines(rust_files(project)))


def plain_match() -> None:
    project = fresh("match")
    readme = (ROOT / "README.md").read_text()
    (project / "times.csv").write_text(readme.split("```csv\n")[1].split("```")[0])
    run(project, TUNEDB, "import", "times.csv")
    run(project, TUNEDB, "generate", "--template", "rust-match")
    report("the README's example as rust-match", lines(rust_files(project)))
    shutil.copytree(ROOT / "benches", project / "benches")
    run(project, *RUSTC, "benches/plain_match.rs")
    print(output(project, project / "plain_match"), end="")


def new_device(shared: Path) -> None:
    project = fresh("arrival")
    shutil.copytree(ROOT / "data", project / "data", dirs_exist_ok=True)
    run(project, TUNEDB, "generate")
    for words in [["init"], ["add", "."], ["commit", "-m", "base"]]:
        run(project, *GIT, *words)
    run(project, TUNEDB, "update", shared / "samples" / "clblast" / "h200")
    rows = json.loads(output(project, TUNEDB, "diff", "HEAD", "--format", "json"))
    kernels = [
        f"generated/{path.stem}.rs" for path in (project / "data" / "kernels").iterdir()
    ]
    counts = output(project, "git", "diff", "--numstat", "--", *kernels).splitlines()
    changed = sum(int(count) for line in counts for count in line.split()[:2])
    report(
        "lines of diff for each row that the H200 changes",
        f"{changed / len(rows['changes']):.1f}",
    )


def time_lookups(project: Path, kernel: str, *flags: str) -> None:
    """Runs `lookup.rs` on the rows of one kernel."""
    shutil.copytree(ROOT / "benches", project / "benches")
    run(project, *RUSTC, "--cfg", f'kernel="{kernel}"', "benches/lookup.rs")
    rows = json.loads(
        output(project, TUNEDB, "table", kernel, *flags, "--format", "json")
    )
    rows = [row for row in rows if row["key"] == rows[0]["key"]]
    with (project / "rows.tsv").open("w") as file:
        for row in rows[:: 1 + len(rows) // 500]:
            cells = [
                row[name] or "" for name in ["device", "type", "vendor", "architecture"]
            ]
            cells += map(str, (row["size"] or {}).values())
            file.write("\t".join(cells) + "\n")
    print(output(project, project / "lookup", "rows.tsv"), end="")


def sizes() -> None:
    for count in [100, 1000, 10_000]:
        project = fresh("sized")
        growth.write_times(project / "times.csv", growth.sizes(count))
        run(project, TUNEDB, "update", "times.csv")
        report(f"{count} sizes, scattered over three axes", "")
        time_lookups(project, "k")


def vllm(shared: Path) -> None:
    project = fresh("vllm")
    run(project, TUNEDB, "update", *(shared / "upstream").glob("vllm-*"))
    size = sum(path.stat().st_size for path in rust_files(project))
    report("vLLM's files, as Rust", f"{size / 1e6:.2f} MB")
    time_lookups(project, "fused_moe", "--precision", "f16")


def clblast(copy: Path) -> None:
    project = fresh("tables")
    run(project, TUNEDB, "update", copy / "src" / "database" / "kernels")
    modules = sorted(path.stem for path in (project / "data" / "kernels").iterdir())
    head = '#[path = "generated/mod.rs"] mod tuning; use tuning::*;'
    head += "#[unsafe(no_mangle)] fn find(name: &str) -> Device"
    head += "{ Query::new(name).identify() }"
    uses = [
        f"#[unsafe(no_mangle)] fn {name}(d: Device, p: Precision) -> usize {{"
        f" core::hint::black_box({name}::lookup(d, p));"
        f" {name}::candidates(d, p).count() }}"
        for name in modules
    ]
    bare = []
    for name in modules:
        text = (project / "generated" / f"{name}.rs").read_text()
        rows = re.findall(r"\(At::\w+, +(\[.*\])\)", text)
        kind = f"&[(u16, [u32; {rows[0].count(',') + 1}])]"
        cells = "".join(f"({place}, {row}),\n" for place, row in enumerate(rows))
        bare.append(f"pub static {name.upper()}: {kind} = &[{cells}];")

    def compiled(items: list[str]) -> tuple[float, float]:
        (project / "all.rs").write_text("\n".join(["#![no_std]", *items]))
        command = [*RUSTC, "--crate-type", "lib", "--emit", "obj", "all.rs"]
        seconds = best(lambda: run(project, *command)).cpu_seconds
        return seconds, (project / "all.o").stat().st_size / 1000

    unit, _ = compiled(bare)
    report("CLBlast's rows compiled as bare arrays", f"{unit:.2f} s of CPU")
    for what, used in [("every kernel used", uses), ("only copy used", uses[:1])]:
        seconds, size = compiled([head, *used])
        report(f"as generated, {what}", f"{seconds / unit:.1f} x, {size:.0f} KB")
    time_lookups(project, "xgemm", "--precision", "f32")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--clblast", type=Path, help="a copy of CLBlast, for its tables"
    )
    parser.add_argument(
        "--shared", type=Path, help="the folder with vLLM's files and the H200's"
    )
    args = parser.parse_args()
    build()
    own_data()
    plain_match()
    sizes()
    if args.shared:
        new_device(args.shared.resolve())
        vllm(args.shared.resolve())
    if args.clblast:
        clblast(args.clblast.resolve())


if __name__ == "__main__":
    main()
