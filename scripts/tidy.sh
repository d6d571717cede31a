#!/bin/bash
# Runs clang-tidy on each folder's unity file. The argument, a pattern such as 'base|cli/commands', narrows the folders.
# From version 22 its checks skip the system's headers, which more than halves its time.
set -euo pipefail
cd "$(dirname "$0")/.."
only=${1:-}

jq -r '.[].file' build/tidy/compile_commands.json | grep -E "/unity_[a-z0-9_]*(${only//\//_})[a-z0-9_]*_cxx\.cxx$" |
  xargs -d '\n' -n1 -P"$(nproc)" clang-tidy-22 -p build/tidy --quiet --config-file=.clang-tidy 2>&1 |
  { grep -v 'warnings\? generated\.$' || true; }
