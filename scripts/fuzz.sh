#!/bin/bash
# Runs each fuzz target in the folder BUILD for SECONDS, from sample inputs. An input that fails is left in BUILD.
set -euo pipefail
[[ $# == 2 ]] || { echo "usage: $0 BUILD SECONDS" >&2; exit 2; }
build=$(realpath "$1") seconds=$2
cd "$(dirname "$0")/../tests"
shopt -s globstar failglob

samples() {
  case $1 in
    compile_record) files=(fuzz/seeds/compile-record.json) ;;
    elf) files=(/bin/true) ;;
    flight_record) files=(cases/flights/*/trace_0*) ;;
    arrays) files=(fuzz/seeds/small.npy fuzz/seeds/small.safetensors) ;;
    hlo) files=(fuzz/seeds/*.hlo) ;;
    jobset) files=(fuzz/seeds/jobset.yaml) ;;
    junit) files=(cases/junit/*/*.xml) ;;
    kernel) files=(fuzz/seeds/*.mlirbc) ;;
    kineto) files=(fuzz/seeds/*.pt.trace.json) ;;
    line_search) files=(fuzz/seeds/hang.log) ;;
    memory) files=(fuzz/seeds/step-*) ;;
    goodput) files=(cases/goodput/*.log) ;;
    metrics_log) files=(cases/metrics/*/input.* cases/reruns/*.log) ;;
    new_lines) files=(fuzz/seeds/hang.log cases/failures/case-0?/host-0.log) ;;
    nsight) files=(fuzz/seeds/*.sqlite) ;;
    profile) files=(fuzz/seeds/*.pb cases/hlo/large-constant/before/**/*.xplane.pb.gz) ;;
    python_packages) files=(fuzz/seeds/python-*) ;;
    signatures) files=(fuzz/seeds/signatures.yaml) ;;
    stablehlo) files=(fuzz/seeds/*.mlir) ;;
    table) files=(fuzz/seeds/*.csv fuzz/seeds/data.js cases/hlo/cases.tsv) ;;
    tensorboard) files=(cases/tensorboard/*/events.*) ;;
    triage) files=(cases/failures/case-0?/host-0.log) ;;
    *) echo "$0 names no samples for the fuzz target $1; add a line for it" >&2; exit 1 ;;
  esac
}

status=0
for source in fuzz/*.cpp; do
  name=$(basename "$source" .cpp)
  corpus=$build/corpus/$name
  rm -rf "$corpus"
  mkdir -p "$corpus"
  samples "$name"
  for index in "${!files[@]}"; do zcat -f "${files[index]}" >"$corpus/sample-$index"; done
  if "$build/fuzz_$name" -seed=1 -max_total_time="$seconds" -timeout=120 -artifact_prefix="$build/fuzz_$name-" \
    -entropic_scale_per_exec_time=1 "$corpus" >"$corpus.log" 2>&1; then
    echo "fuzz_$name: $(grep '^Done' "$corpus.log")"
  else
    status=1
    echo "fuzz_$name FAILED:"
    tail -n 80 "$corpus.log"
  fi
done
exit "$status"
