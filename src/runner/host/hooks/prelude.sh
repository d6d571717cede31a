# shellcheck shell=bash
# Read by the job's shell through BASH_ENV. Tells the host runner which variables the script ended with, and what became
# of the processes that it started with `&`, whose statuses only the shell learns. background.cpp reads the notes.
_shakedown_exit=${SHAKEDOWN_SHELL_REPORT:+"export -p >>$SHAKEDOWN_SHELL_REPORT;"}
# shellcheck disable=SC2064
[[ -z $_shakedown_exit ]] || trap "{ $_shakedown_exit } 2>/dev/null || :" EXIT
unset BASH_ENV SHAKEDOWN_SHELL_REPORT
# Spares most scripts the time that it takes to read the rest.
[[ ${BASH_EXECUTION_STRING-} == *kill* || ${BASH_EXECUTION_STRING-} == *\&* ]] || return 0

_shakedown_notes=${SHAKEDOWN_BACKGROUND_REPORT-/dev/null}

_shakedown_note() { builtin printf '%s\n' "$*" >>"$_shakedown_notes"; }

# With its descendants, which a subshell that is killed leaves behind.
_shakedown_note_stopped() {
  local IFS=$' \t\n' child children=
  [[ -e /proc/$1 ]] || return 0
  _shakedown_note handled "$1"
  read -r children <"/proc/$1/task/$1/children"
  for child in $children; do _shakedown_note_stopped "$child"; done
}

_shakedown_killing() {
  local word
  [[ " $* " != *" -"[0lL]" "* && " $* " != *" -s 0 "* && $* != *USR[12]* && $* != *STOP* && $* != *CONT* ]] || return 0
  [[ ${1-} != -* ]] || shift
  for word; do
    [[ $word != %* ]] || word=$(jobs -p "$word")
    [[ ${word#-} != +([0-9]) ]] || _shakedown_note_stopped "${word#-}"
  done
}

if [[ ${BASH_EXECUTION_STRING-} == *kill* ]]; then
  kill() {
    { _shakedown_killing "$@" || :; } 2>/dev/null
    builtin kill "$@"
  }
fi

# Not &&, >&, &> or |&.
if [[ ${BASH_EXECUTION_STRING-} == *[^\&\>\<\|]\&@(|[^\&\>]*) ]]; then
  # By process id: the jobs seen, and for those whose status is not noted yet, the status that says nothing.
  _shakedown_seen=() _shakedown_open=() _shakedown_last='' _shakedown_command=''
  # shellcheck disable=SC2064
  trap "{ _shakedown_look && _shakedown_collect; $_shakedown_exit } 2>/dev/null || :" EXIT

  # Under -c the shell soon forgets a job that has ended, but still gives its status to one who knows its id.
  _shakedown_look() {
    [[ ${!-} != "$_shakedown_last" ]] || return 0
    _shakedown_last=$!
    local IFS=$' \t\n' number pid text='' command='' found=''
    while read -r number pid text; do
      [[ $number == \[* && $pid == +([0-9]) && -z ${_shakedown_seen[pid]-} ]] || continue
      text=${text##*   } found=$pid
      command=${text% &}
      _shakedown_seen[pid]=1 _shakedown_open[pid]=127
      _shakedown_note job "$pid" "$command"
    done <<<"$(jobs -l)"
    # $! is the last of a pipeline, a job that has ended already, or a process substitution, which is no job.
    if [[ -z $found ]]; then
      [[ ! -e /proc/$! && $BASH_EXECUTION_STRING != *'<('* && $_shakedown_command != *'>('* ]] || return 0
    else
      unset '_shakedown_open[found]'
    fi
    _shakedown_open[$!]=0
    [[ $BASH_EXECUTION_STRING != *disown* ]] || _shakedown_open[$!]=127
    [[ $! == "$found" ]] || _shakedown_note job "$!" "$command"
  }

  # Notes the jobs that have ended; with an argument, waits for all.
  _shakedown_collect() {
    local pid status
    for pid in "${!_shakedown_open[@]}"; do
      [[ $# -gt 0 || ! -e /proc/$pid ]] || continue
      builtin wait "$pid" && status=0 || status=$?
      # A signal that the script traps ends a wait.
      [[ $status -le 128 || ! -e /proc/$pid ]] || return "$status"
      [[ $status == 0 || $status == "${_shakedown_open[pid]}" ]] || _shakedown_note status "$pid" "$status"
      unset '_shakedown_open[pid]'
    done
  }

  _shakedown_waiting() {
    local word
    [[ $BASHPID == "$$" ]] || return 0
    _shakedown_look
    for word; do
      [[ $word != %* ]] || word=$(jobs -p "$word")
      [[ $word != +([0-9]) ]] || _shakedown_note handled "$word"
    done
    [[ $# -gt 0 ]] || _shakedown_collect all
  }

  wait() {
    { _shakedown_waiting "$@" || return; } 2>/dev/null
    builtin wait "$@"
  }

  # Before each command, as the script may set an EXIT trap of its own. Its last argument gives $_ its value back.
  _shakedown_step() {
    _shakedown_look
    _shakedown_collect
    _shakedown_command=$BASH_COMMAND
  }
  # A trap makes the shell forget ended jobs sooner, which these would notice.
  [[ $BASH_EXECUTION_STRING == *@(wait -|wait %|\(jobs)* ]] ||
    trap '{ _shakedown_step "$_" || : "$_"; } 2>/dev/null' DEBUG
fi
