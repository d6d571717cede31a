# Runs before a job's script under `run --against`, and makes XLA dump its programs into the host's output folder.
# shellcheck shell=bash
if [ -n "${SHAKEDOWN_PROXY_HLO:-}" ]; then
  # Under Pathways the proxy compiles. What the client compiles for its own CPU must not pass for the job's programs.
  ln -sfn "$SHAKEDOWN_PROXY_HLO" "$SHAKEDOWN_OUTPUT/hlo"
else
  export SHAKEDOWN_HLO="$SHAKEDOWN_OUTPUT/hlo"
  mkdir -p "$SHAKEDOWN_HLO/.site"
  printf '%s' "$SHAKEDOWN_SITECUSTOMIZE" >"$SHAKEDOWN_HLO/.site/$$.tmp"
  mv "$SHAKEDOWN_HLO/.site/$$.tmp" "$SHAKEDOWN_HLO/.site/sitecustomize.py"
  export PYTHONPATH="$SHAKEDOWN_HLO/.site${PYTHONPATH:+:$PYTHONPATH}"
  export XLA_FLAGS="${XLA_FLAGS:+$XLA_FLAGS }--xla_dump_to=\"$SHAKEDOWN_HLO\" --xla_dump_hlo_as_text=true --xla_dump_large_constants=true"
fi
unset SHAKEDOWN_DUMP_HLO SHAKEDOWN_SITECUSTOMIZE
eval "${SHAKEDOWN_WATCH:-}"
