# What `doctor --probe` runs on each host. Findings are lines "probe: WORD TEXT". The shell's parent is the host runner.
# shellcheck shell=bash
echo "$SHAKEDOWN_JOB" >"$SHAKEDOWN_OUTPUT/probe.txt"
met=yes
"/proc/$PPID/exe" probe "${SHAKEDOWN_PROBE_SECONDS:-60}" || met=no
file=${SHAKEDOWN_SHARED:+$SHAKEDOWN_SHARED/probe-$SHAKEDOWN_HOST.txt}
if [[ $file == /* ]] && ! said=$( (echo "$SHAKEDOWN_JOB" >"$file") 2>&1); then echo "probe: unshared $said"; fi
if python=$(command -v python || command -v python3); then
  "$python" -c "$SHAKEDOWN_PROBE_PYTHON" "$met" "$file"
elif [[ $file == *://* ]]; then
  echo "probe: untried the stack has no Python"
fi
