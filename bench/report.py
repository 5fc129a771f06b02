#!/usr/bin/env python3
"""Turn the output of brimstone-bench into a Markdown table and, if asked, a plot."""

import argparse
import math
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    case: str
    ours: float
    peer: float
    copy: float
    our_error: float
    peer_error: float
    plan_ms: float

    @property
    def speed(self) -> float:
        return self.peer / self.ours


class Run(NamedTuple):
    title: str
    rows: list[Row]
    means: list[str]


def read_run(lines: Iterable[str]) -> Run:
    title, rows, means = "", [], []
    for line in lines:
        fields = line.rstrip("\n").split("\t")
        if line.startswith("# Brimstone"):
            title = fields[0].removeprefix("# ")
        elif line.startswith("geometric mean"):
            means.append(f"{fields[0].capitalize()}: {' '.join(fields[1:])}.")
        elif len(fields) >= len(Row._fields) and not line.startswith("#"):
            rows.append(Row(fields[0], *map(float, fields[1 : len(Row._fields)])))
    return Run(title, rows, means)


def figure(value: float, style: str = "") -> str:
    """A table cell: three significant digits unless a style is given, and empty for what was not measured."""
    if math.isnan(value):
        return ""
    return format(value, style or (",.0f" if value >= 100 else "#.3g"))


def table(run: Run, peer: str) -> str:
    lines = [
        f"| Case | Brimstone, µs | {peer}, µs | Copy, µs | Speed | Error | {peer} error | Plan, ms |",
        "|---|--:|--:|--:|--:|--:|--:|--:|",
    ]
    for row in run.rows:
        times = [figure(time) for time in (row.ours, row.peer, row.copy)]
        errors = [figure(error, ".1e") for error in (row.our_error, row.peer_error)]
        cells = [f"`{row.case}`", *times, figure(row.speed, ".2f"), *errors, figure(row.plan_ms, ".2f")]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n\n".join([f"{run.title}.", "\n".join(lines), *run.means])


def plot(run: Run, peer: str, path: Path) -> None:
    from matplotlib.figure import Figure  # only the plot needs it

    rows = [row for row in run.rows if not math.isnan(row.speed)]
    if not rows:
        sys.exit("nothing to plot: the run has no peer")
    speeds = [row.speed for row in rows]
    picture = Figure(figsize=(8, 1.2 + 0.2 * len(rows)), layout="constrained")
    axes = picture.subplots()
    colours = ["#d9822b" if speed >= 1 else "#5c7080" for speed in speeds]
    bars = axes.barh(range(len(rows)), [speed - 1 for speed in speeds], left=1, color=colours)
    axes.bar_label(bars, [f"{speed:.2f}" for speed in speeds], padding=2, fontsize=8)
    axes.set_yticks(range(len(rows)), [row.case for row in rows], fontsize=8)
    axes.set_ylim(len(rows) - 0.4, -0.6)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlim(min(1, *speeds) / 1.25, max(2, *speeds) * 1.25)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xlabel(f"{peer} time over Brimstone's (more is better)")
    picture.suptitle(run.title, fontsize=9, wrap=True)
    picture.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what brimstone-bench printed")
    parser.add_argument("--peer", default="Peer", help="the peer's name in headings")
    parser.add_argument("--plot", type=Path, help="a .png or .svg file to write")
    arguments = parser.parse_args()
    run = read_run(arguments.results.read_text().splitlines())
    if not run.rows:
        parser.error(f"{arguments.results} holds no results")
    print(table(run, arguments.peer))
    if arguments.plot:
        plot(run, arguments.peer, arguments.plot)


if __name__ == "__main__":
    main()
