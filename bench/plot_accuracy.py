#!/usr/bin/env python3
"""Plot error against length from runs of brimstone-bench on bench/lengths.txt, and print the worst of each."""

import argparse
import math
from pathlib import Path
from statistics import geometric_mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from report import Row, read_run

# The contract's bound; it doubles where a prime factor exceeds this one.
BOUNDS = {"float": 4e-7, "double": 1e-15}
LARGEST_EASY_PRIME = 31


def length_of(row: Row) -> int:
    return int(row.case.split()[1])


def is_easy(row: Row) -> bool:
    rest = length_of(row)
    for factor in range(2, LARGEST_EASY_PRIME + 1):
        while rest % factor == 0:
            rest //= factor
    return rest == 1


def draw(axes: Axes, rows: list[Row], peer: str, bound: float) -> None:
    for easy, marker, limit in (True, "o", bound), (False, "^", 2 * bound):
        chosen = [row for row in rows if is_easy(row) == easy]
        lengths = [length_of(row) for row in chosen]
        suffix = "" if easy else f", a prime factor over {LARGEST_EASY_PRIME}"
        axes.plot(lengths, [row.our_error for row in chosen], marker, color="#d9822b", label=f"Brimstone{suffix}")
        axes.plot(lengths, [row.peer_error for row in chosen], marker, color="#5c7080", mfc="none", label=peer + suffix)
        axes.axhline(limit, color="black", linewidth=0.8, linestyle="-" if easy else "--")
    axes.set_xscale("log")
    axes.set_ylim(bottom=0)
    axes.set_xlabel("length")


def summary(rows: list[Row]) -> str:
    ratios = [row.our_error / row.peer_error for row in rows]
    worst = max(row.our_error for row in rows), max(row.peer_error for row in rows)
    return f"{worst[0]:.1e} | {worst[1]:.1e} | {geometric_mean(ratios):.2f} | {max(ratios):.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("plot", type=Path, help="a .png or .svg file to write")
    parser.add_argument("--run", nargs=2, action="append", required=True, metavar=("PEER", "RESULTS"))
    arguments = parser.parse_args()
    picture = Figure(figsize=(10, 3.6 * len(arguments.run)), layout="constrained")
    grid = picture.subplots(len(arguments.run), len(BOUNDS), squeeze=False)

    print("| Peer | Precision | Our worst | Peer's worst | Ours over peer's, geometric mean | Largest |")
    print("|---|---|--:|--:|--:|--:|")
    for panels, (peer, results) in zip(grid, arguments.run, strict=True):
        run = read_run(Path(results).read_text().splitlines())
        compared = [row for row in run.rows if not math.isnan(row.peer_error) and "graph" not in row.case]
        for axes, (precision, bound) in zip(panels, BOUNDS.items(), strict=True):
            rows = [row for row in compared if ("f64" in row.case) == (precision == "double")]
            draw(axes, rows, peer, bound)
            axes.set_title(f"Beside {peer}, {precision}")
            print(f"| {peer} | {precision} | {summary(rows)} |")
        panels[0].set_ylabel("relative L2 error")
        panels[0].legend(fontsize=8, loc="upper left", bbox_to_anchor=(0, 0.93))
    picture.savefig(arguments.plot, dpi=100)


if __name__ == "__main__":
    main()
