#!/usr/bin/env bash
# Installs what the named groups need and this machine lacks, and says what it installs: system packages with apt, and
# Python packages into the virtual environment $VENV.
#
#   tools/setup.sh GROUP...
set -euo pipefail

mpi_packages="openmpi-bin libopenmpi-dev libfftw3-mpi-dev"
declare -A system_packages=(
    [build]="build-essential cmake ninja-build pkg-config libpng-dev libjpeg-dev libtiff-dev libsndfile1-dev libjansson-dev libarchive-dev libcairo2-dev"
    [test]="gfortran libcmocka-dev libfftw3-dev python3-dev $mpi_packages"
    [bench]="build-essential cmake ninja-build pkg-config libfftw3-dev"
    [openblas]="libopenblas-dev"
    [mkl]=""
    [ducc]="python3-dev"
    [torch]="python3-dev"
    [fftw_source]="dpkg-dev libfftw3-dev perl $mpi_packages"
    [lint]="git clang-format clang-tidy shellcheck"
    [fuzz]="clang libclang-rt-dev"
    [ci]="git file musl-tools clang libclang-rt-dev gcc-aarch64-linux-gnu g++-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user"
)
declare -A python_packages=(
    [test]="numpy scipy scikit-image pillow tifffile pytest threadpoolctl nanobind dask[array,distributed] mpi4py"
    [mkl]="mkl-devel"
    [ducc]="ducc0"
    [torch]="torch"
    [ci]="nvidia-cuda-nvcc-cu12"
    [lint]="ruff mypy matplotlib"
)
venv=${VENV:-$(dirname "$0")/../build/venv}

install_system_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu, so install the equivalents of these yourself: $*"
        return
    fi
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing with apt: ${missing[*]}"
    "${as_root[@]}" apt-get -qq update
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}"
}

# The environment remembers each list, so that later runs need no network.
install_python_packages() {
    grep -qsxF "$*" "$venv/installed.txt" && return
    install_system_packages python3-venv
    echo "Installing into $venv with pip: $*"
    [[ -x $venv/bin/pip ]] || python3 -m venv "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check "$@"
    echo "$*" >>"$venv/installed.txt"
}

for group in "$@"; do
    read -ra packages <<<"${system_packages[$group]?is no group}"
    ((${#packages[@]} == 0)) || install_system_packages "${packages[@]}"
    read -ra packages <<<"${python_packages[$group]:-}"
    ((${#packages[@]} == 0)) || install_python_packages "${packages[@]}"
done
