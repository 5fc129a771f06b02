#!/usr/bin/env bash
# Fails if our library of that version lacks a symbol of NVIDIA's, or gives it another version.
# usage: exports.sh NVIDIAS_LIBRARY OUR_FOLDER
set -euo pipefail

exported() { nm --dynamic --defined-only "$1" | awk '{ print $3 }' | sort; }

name=$(objdump -p "$1" | awk '$1 == "SONAME" { print $2 }')
missing=$(comm -23 <(exported "$1") <(exported "$2/$name"))
[[ -z $missing ]] || { echo "$name lacks: $missing"; exit 1; }
