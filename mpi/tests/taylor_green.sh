#!/usr/bin/env bash
# The example's energy follows Taylor and Green's series in time, and is the same on any number of ranks.
#
#   taylor_green.sh PROGRAM
set -euo pipefail
mpirun=$(dirname "$0")/../../tools/mpirun.sh reynolds=100

one=$("$mpirun" 1 "$1" 16 0.3 $reynolds | tail -n +2)

# The dissipation is 3/(4 R) (1 - 6 t/R + (5/48 + 18/R^2) t^2 - (5/3 + 36/R^2) t^3/R + 50/6336 t^4 + ...), and the
# energy is 1/8 less its integral. Without the nonlinear term, the dissipation would be off by 1e-3 to 9e-3.
awk -v R=$reynolds '
    function differs(a, b, by) { return !(a - b < by && b - a < by) }
    {
        split(1 " " (-6 / R) " " sprintf("%.12f %.12f %.12f", 5 / 48 + 18 / R^2, -(5 / 3 + 36 / R^2) / R, 50 / 6336), c)
        rate = lost = 0
        for (i = 1; i <= 5; i++) {
            rate += c[i] * $1^(i - 1)
            lost += c[i] * $1^i / i
        }
        if (differs($3 * R / 0.75, rate, 1e-5) || differs($2, 0.125 - 0.75 / R * lost, 1e-8))
            wrong = wrong $0 " is not " 0.125 - 0.75 / R * lost " and " rate * 0.75 / R "\n"
    }
    END { printf "%s", wrong; exit wrong != "" || NR != 4 }' <<<"$one"

for ranks in 2 5; do
    for exchange in "" messages; do
        BRIMSTONE_MPI_EXCHANGE=$exchange "$mpirun" $ranks "$1" 16 0.3 $reynolds | tail -n +2 | paste - <(echo "$one") |
            awk '!(($2 - $5)^2 < 1e-28) { print; wrong = 1 } END { exit wrong || NR != 4 }'
    done
done
