#!/usr/bin/env bash
# Runs every linter, even after one has failed. `make lint` calls it.
#
#   tools/lint.sh CONFIGURED_BUILD_FOLDER JOBS
set -uo pipefail
build=$1 jobs=$2 status=0

tracked() {
    git ls-files --cached --others --exclude-standard "$@"
}

# Whatever this machine can compile, but for the butterflies that a program prints.
compiled_sources() {
    sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' "$build/compile_commands.json" | grep -v -e /codelets_ -e /site-packages/ | sort -u
}

PATH=$VENV/bin:$PATH
trap 'status=1' ERR

tracked '*.[ch]' '*.cpp' '*.hpp' | xargs clang-format --dry-run --Werror
tracked '*.sh' .ci/run | xargs shellcheck
python tools/check_includes.py
ruff format --check
ruff check
tracked '*.py' ':!:*tests/*' | xargs mypy
compiled_sources | xargs -d '\n' -n 4 -P "$jobs" clang-tidy --quiet --config-file=.clang-tidy -p "$build" 2>&1 |
    sed '/ warnings\? generated\.$/d'
exit $status
