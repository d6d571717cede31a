#!/bin/bash
# The start-up script of every machine on Google Cloud. Once the attempt's owner has given no sign of life for a while,
# the machine deletes itself, or its queued resource, as its own service account. Shakedown adds the last line.

metadata() {
  curl -fsS -m 20 -H "Metadata-Flavor: Google" "http://${GCE_METADATA_HOST:-metadata.google.internal}/computeMetadata/v1/instance/$1"
}

# URL OPTION...
call_google() {
  local token
  token=$(metadata service-accounts/default/token) && [[ $token =~ \"access_token\":\ *\"([^\"]+) ]] || return
  curl -fsS -m 60 -H @- -H "Content-Type: application/json" "$@" <<<"Authorization: Bearer ${BASH_REMATCH[1]}"
}

# FOLDER SECONDS GAP KIND URL PERMISSION IAM_URL. A VM's URL lacks its name.
watch() {
  local folder=$1 limit=$2 gap=$3 kind=$4 url=$5 permission=$6 quiet=0 granted
  if granted=$(call_google "$7" -d "{\"permissions\": [\"$permission\"]}") && [[ $granted != *"$permission"* ]]; then
    echo "$permission" >"$folder/lacks"
  fi
  # Pauses are counted, since a new machine's clock may jump.
  while sleep "$gap"; do
    if rm "$folder/heard" 2>/dev/null; then quiet=0; else quiet=$((quiet + gap)); fi
    ((quiet >= limit)) || continue
    if [[ $kind == tpu ]]; then
      call_google "$url" -X DELETE && return
    else
      # A VM that is off pays for its disk alone.
      call_google "$url$(metadata name)" -X DELETE || poweroff && return
    fi
  done
}

start() {
  mkdir -p "$1" && chmod 1777 "$1" || exit
  { declare -f metadata call_google watch && printf '%q ' watch "$@"; } >"$1/watch.sh"
  # What a start-up script leaves running may be ended with it.
  systemd-run --quiet --unit=shakedown-watchdog bash "$1/watch.sh" || setsid -f bash "$1/watch.sh" </dev/null &>"$1/log"
}
