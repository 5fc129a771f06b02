#!/usr/bin/env bash
# Starts a test on several ranks of this machine, however few its processors, as any user, and with no network.
#
#   tools/mpirun.sh RANKS COMMAND...
set -euo pipefail

# Open MPI's settings, which other launchers ignore.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
export OMPI_MCA_hwloc_base_binding_policy=none PRTE_MCA_hwloc_default_binding_policy=none
export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=^tcp,openib,ofi,uct,usnic OMPI_MCA_osc=^ucx
export OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_plm_rsh_agent=false
# Containers often forbid one process to read another's memory.
export OMPI_MCA_btl_vader_single_copy_mechanism=none
# MPI keeps memory until the process ends.
export ASAN_OPTIONS=detect_leaks=0${ASAN_OPTIONS:+:$ASAN_OPTIONS}

exec timeout --foreground --kill-after=10 "${MPI_TIMEOUT:-600}" "${MPIEXEC:-mpiexec}" -n "$@"
