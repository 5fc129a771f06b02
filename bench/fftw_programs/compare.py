#!/usr/bin/env python3
"""Run Debian's programs on its FFTW and on Brimstone's libraries, on one thread, and compare their results and times.

It needs the packages aubio-tools, bart, gfortran, gromacs, mpb, octave and sox.
"""

import argparse
import math
import os
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple


class Job(NamedTuple):
    """Shell commands. Only `work` is timed, and `result` prints numbers."""

    name: str
    setup: str
    work: str
    result: str = "cat out"


SOUND = "sox -R -n -r 44100 -b 16 in.wav synth 600 sine 110-880 gain -6"
FLOATS = "od -An -v -tf4 -N 400000 out.cfl"
WATER = r"""
printf '#include "oplsaa.ff/forcefield.itp"\n#include "oplsaa.ff/spc.itp"\n' > topol.top
printf '[ system ]\nwater\n[ molecules ]\n' >> topol.top
printf 'nsteps=300\ncoulombtype=PME\nfourierspacing=0.07\nnstenergy=10\nnstcalcenergy=10\n' > grompp.mdp
gmx solvate -cs spc216.gro -box 4 -o conf.gro -p topol.top && gmx grompp"""
CRYSTAL = """(set! geometry (list (make sphere (center 0) (radius 0.3) (material (make dielectric (epsilon 12))))))
(set! k-points (list (vector3 0.5 0.2 0.1))) (set! resolution 32) (set! num-bands 4) (set! deterministic? true) (run)"""
JOBS = [
    Job(
        "`bart fft 7` of 256x256x256", "bart zeros 3 256 256 256 0 && bart noise -s 1 0 in", "bart fft 7 in out", FLOATS
    ),
    Job(
        "`bart pics` of 256x256, 8 coils",
        "bart phantom -k -x 256 -s 8 in && bart ecalib -m 1 in maps",
        "bart pics -l2 -r 0.01 -i 100 in maps out",
        FLOATS,
    ),
    Job("`aubiopitch` of 10 minutes", SOUND, "aubiopitch -i in.wav > out", "cut -d ' ' -f 2 out"),
    Job(
        "`mpb`, bands of a 3D crystal",
        f"echo '{CRYSTAL}' > in.ctl",
        "mpb in.ctl > out",
        "sed -n 's/^freqs:, 1,//p' out | tr , ' '",
    ),
    Job(
        "`gmx mdrun`, PME of 6,500 atoms",
        WATER,
        "gmx -nobackup mdrun -nt 1 -notunepme",
        # The first 40 steps: after that, chaos parts any two runs that round differently.
        "echo Coul.-recip. | gmx -nobackup energy > log && awk '!/^[#@]/ { print $2 }' energy.xvg | head -5",
    ),
    Job(
        "Octave, `fft2` of 1080x1920",
        "true",
        """octave-cli --eval 'fftw("threads", 1); rand("seed", 1); x = complex(rand(1080, 1920), 1);
        for i = 1:20 x = ifft2(fft2(x)); end; printf("%.17g\\n", real(fft2(x)(2:end, 2)))' > out""",
    ),
    Job("Fortran, 96x96x96 R2C and C2R", 'gfortran -O2 -I/usr/include "$HERE/heat.f90" -lfftw3', "./a.out > out"),
]


def shell(command: str, folder: str, variables: dict[str, str]) -> str:
    environment = os.environ | {"HERE": str(Path(__file__).resolve().parent), "OMP_NUM_THREADS": "1"} | variables
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return done.stdout


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(job: Job, folder: str, variables: dict[str, str]) -> tuple[float, list[float]]:
    start = processor_seconds()
    shell(job.work, folder, variables)
    return processor_seconds() - start, [float(word) for word in shell(job.result, folder, {}).split()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("libraries", type=Path, help="the folder lib/brimstone/fftw")
    parser.add_argument("--rounds", type=int, default=3, help="runs on each side, of which the fastest counts")
    arguments = parser.parse_args()
    ours = {"LD_LIBRARY_PATH": str(arguments.libraries.resolve())}
    print("| Program | FFTW, s | Brimstone, s | Speed | Relative difference |\n|---|--:|--:|--:|--:|")
    for job in JOBS:
        with tempfile.TemporaryDirectory() as folder:
            shell(job.setup, folder, {})
            shell(job.work, folder, ours | {"BRIMSTONE_REPORT": f"{folder}/report"})
            shell("grep ^served report", folder, {})
            rounds = [(measure(job, folder, {}), measure(job, folder, ours)) for _ in range(arguments.rounds)]
        (their_time, expected), (our_time, found) = map(min, zip(*rounds, strict=True))
        difference = math.dist(found, expected) / math.hypot(*expected)
        print(f"| {job.name} | {their_time:.2f} | {our_time:.2f} | {their_time / our_time:.2f} | {difference:.0e} |")


if __name__ == "__main__":
    main()
