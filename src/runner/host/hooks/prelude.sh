# shellcheck shell=bash
# Read by the job's shell through BASH_ENV. Tells the host runner which variables the script ended with, and what became
# of the processes that it started with `&`, whose statuses only the shell learns. background.cpp reads the notes.
_shakedown_exit=${SHAKEDOWN_SHELL_REPORT:+"export -p >>$SHAKEDOWN_SHELL_REPORT;"}
# shellcheck disable=SC2064
[[ -z $_shakedown_exit ]] || trap "{ $_shakedown_exit } 2>/dev/null || :" EXIT
unset BASH_ENV SHAKEDOWN_SHELL_REPORT
# Spares most scripts the time that it takes to read the rest.
[[ ${BASH_EXECUTION_STRING-} == *kill* || ${BASH_EXECUTION_STRING-} == *\&* ]] || return 0

# A name that the script has made readonly cannot be a local one, so all here have a prefix.
_shakedown_notes=${SHAKEDOWN_BACKGROUND_REPORT-/dev/null} _shakedown_found_dead=''

_shakedown_note() { builtin printf '%s\n' "$*" >>"$_shakedown_notes"; }

# With its descendants, which a subshell that is killed leaves behind.
_shakedown_note_stopped() {
  local IFS=$' \t\n' _sd_child _sd_children=
  [[ -e /proc/$1 ]] || return 0
  _shakedown_note handled "$1"
  read -r _sd_children <"/proc/$1/task/$1/children"
  for _sd_child in $_sd_children; do _shakedown_note_stopped "$_sd_child"; done
}

_shakedown_killing() {
  local _sd_word
  [[ " $* " != *" -"[0lL]" "* && " $* " != *" -s 0 "* && $* != *USR[12]* && $* != *STOP* && $* != *CONT* ]] || return 0
  [[ ${1-} != -* ]] || shift
  for _sd_word; do
    [[ $_sd_word != %* ]] || _sd_word=$(jobs -p "$_sd_word")
    [[ $_sd_word != 0 ]] || _sd_word=$$
    [[ ${_sd_word#-} == +([0-9]) ]] || continue
    # Waiting for one that had died by itself is only tidying up.
    [[ -e /proc/${_sd_word#-} ]] || _shakedown_found_dead+=" $_sd_word "
    _shakedown_note_stopped "${_sd_word#-}"
  done
}

if [[ ${BASH_EXECUTION_STRING-} == *kill* ]]; then
  kill() {
    { _shakedown_killing "$@" || :; } 2>/dev/null
    # A failure in here would end the script without its ERR trap.
    builtin kill "$@" && return
  }
fi

# Not &&, >&, &> or |&.
if [[ ${BASH_EXECUTION_STRING-} == *[^\&\>\<\|]\&@(|[^\&\>]*) ]]; then
  # By process id: the jobs seen, and for those whose status is not noted yet, the status that says nothing.
  _shakedown_seen=() _shakedown_open=() _shakedown_last='' _shakedown_command='' _shakedown_shell=$$
  # shellcheck disable=SC2064
  trap "{ _shakedown_look && _shakedown_collect; $_shakedown_exit } 2>/dev/null || :" EXIT

  # Under -c the shell soon forgets a job that has ended, but still gives its status to one who knows its id.
  _shakedown_look() {
    [[ ${!-} != "$_shakedown_last" ]] || return 0
    _shakedown_last=$!
    local IFS=$' \t\n' _sd_number _sd_pid _sd_text='' _sd_command='' _sd_found=''
    while read -r _sd_number _sd_pid _sd_text; do
      [[ $_sd_number == \[* && $_sd_pid == +([0-9]) && -z ${_shakedown_seen[_sd_pid]-} ]] || continue
      _sd_text=${_sd_text##*   } _sd_found=$_sd_pid
      _sd_command=${_sd_text% &}
      _shakedown_seen[_sd_pid]=1 _shakedown_open[_sd_pid]=127
      _shakedown_note job "$_sd_pid" "$_sd_command"
    done <<<"$(jobs -l)"
    # $! is the last of a pipeline, a job that has ended already, or a process substitution, which is no job.
    if [[ -z $_sd_found ]]; then
      [[ ! -e /proc/$! && $BASH_EXECUTION_STRING != *'<('* && $_shakedown_command != *'>('* ]] || return 0
    else
      unset '_shakedown_open[_sd_found]'
    fi
    _shakedown_open[$!]=0
    [[ $BASH_EXECUTION_STRING != *disown* ]] || _shakedown_open[$!]=127
    [[ $! == "$_sd_found" ]] || _shakedown_note job "$!" "$_sd_command"
  }

  # Notes the jobs that have ended; waits for one id, or for "all".
  _shakedown_collect() {
    local _sd_pid _sd_status
    for _sd_pid in "${!_shakedown_open[@]}"; do
      [[ ${1-} == all || ${1-} == "$_sd_pid" || ! -e /proc/$_sd_pid ]] || continue
      builtin wait "$_sd_pid" && _sd_status=0 || _sd_status=$?
      # A signal that the script traps ends a wait.
      [[ $_sd_status -le 128 || ! -e /proc/$_sd_pid ]] || return "$_sd_status"
      [[ $_sd_status == 0 || $_sd_status == "${_shakedown_open[_sd_pid]}" ]] || _shakedown_note status "$_sd_pid" "$_sd_status"
      unset '_shakedown_open[_sd_pid]'
    done
  }

  # Only the last id's status reaches the script, or with -n that of whichever ends first.
  _shakedown_waiting() {
    local _sd_word _sd_left=$#
    if [[ $BASHPID != "$_shakedown_shell" ]]; then _shakedown_shell=$BASHPID _shakedown_open=(); fi
    _shakedown_look
    for _sd_word; do
      _sd_left=$((_sd_left - 1))
      [[ $_sd_word != %* ]] || _sd_word=$(jobs -p "$_sd_word")
      [[ $_sd_word == +([0-9]) && $_shakedown_found_dead != *" $_sd_word "* ]] || continue
      if [[ $_sd_left == 0 || $1 == -* ]]; then
        _shakedown_note handled "$_sd_word"
      elif [[ -n ${_shakedown_open[_sd_word]-} ]]; then
        _shakedown_collect "$_sd_word" || return
      fi
    done
    [[ $# -gt 0 ]] || _shakedown_collect all
  }

  wait() {
    { _shakedown_waiting "$@" || return; } 2>/dev/null
    builtin wait "$@" && return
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
