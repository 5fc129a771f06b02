"""Fails unless the includes of the library and the command go one way, between folders and between files.

A source file and its header count as one file, and a folder includes what the folders inside it do.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).parents[1]

# The folders of src/, from the bottom up. Each may include only those before it.
LAYERS = ["core", "ir", "cpu", "gpu", "plan", "api", "pipeline"]

Include = tuple[Path, Path]


def includes_under(top: Path) -> Iterator[Include]:
    """Pairs of paths, relative to `top`."""
    for source in sorted(top.rglob("*.[ch]*")):
        for name in re.findall(r'^#\s*include "(.+)"', source.read_text(), re.MULTILINE):
            for header in [path for path in (source.parent / name, top / name) if path.exists()][:1]:
                yield source.relative_to(top), header.resolve().relative_to(top.resolve())


def unit_at(path: Path, depth: int) -> str:
    """The folder or file, `depth` levels down, that holds `path`."""
    return "/".join(path.parts[:depth]) + "/" if depth < len(path.parts) else str(path).split(".")[0]


def cycles_in(includes: list[Include]) -> Iterator[str]:
    for depth in range(1, max(len(path.parts) for pair in includes for path in pair) + 1):
        graph: dict[str, set[str]] = defaultdict(set)
        for source, header in includes:
            if unit_at(source, depth) != unit_at(header, depth):
                graph[unit_at(header, depth)].add(unit_at(source, depth))
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            yield " includes ".join(error.args[1])


def main() -> int:
    library = list(includes_under(ROOT / "src"))
    faults = [
        f"src/{source} includes {header}, from a higher layer"
        for source, header in library
        if LAYERS.index(header.parts[0]) > LAYERS.index(source.parts[0])
    ]
    for top in ("src", "cli", "mpi", "compat/cufft", "compat/fftw", "compat/run", "compat/sip"):
        faults += [f"in {top}/, {cycle}" for cycle in cycles_in(list(includes_under(ROOT / top)))]
    for fault in faults:
        print(fault)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
