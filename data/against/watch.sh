# Runs before a job's script under `run --against REF`, and makes its Pythons and its bash scripts note what they load.
# shellcheck shell=bash
shakedown_notes="$SHAKEDOWN_OUTPUT/.against/loaded.txt"
# Named so that it is neither fetched nor judged.
shakedown_site="$SHAKEDOWN_OUTPUT/.against/site-packages"
shakedown_own="${SHAKEDOWN_OWN_TREE:-$SHAKEDOWN_SOURCE}"

# A host's processes all do this at once.
shakedown_put() {
  cat >"$shakedown_site/$1.$$"
  chmod +x "$shakedown_site/$1.$$"
  mv "$shakedown_site/$1.$$" "$shakedown_site/$1"
}

# A script that sets PYTHONPATH anew would lose the watch, so this stands in front of Python on PATH.
shakedown_wrap() {
  local real
  real=$(type -P "$1") && [ "${real#/}" != "$real" ] || return 0
  {
    printf '#!%s -p\nsite=%q notes=%q real=%q\n' "$BASH" "$shakedown_site" "$shakedown_notes" "$real"
    cat <<'END'
[[ :$PYTHONPATH: == *:"$site":* ]] || export PYTHONPATH=$site${PYTHONPATH:+:$PYTHONPATH}
if [[ $1 == -*[IES]* && $2 == *.py ]]; then
  [[ $2 == /* ]] && echo "ran $2" || echo "ran $PWD/$2"
fi >>"$notes"
PATH=${PATH//"$site/bin:"/}
exec "$real" "$@"
END
  } | shakedown_put "bin/$1"
}

mkdir -p "$shakedown_site/bin"
: >>"$shakedown_notes"
printf '%s' "$SHAKEDOWN_WATCH_PYTHON" | shakedown_put sitecustomize.py
printf '%s\n' "$SHAKEDOWN_OTHER_TREE" "${SHAKEDOWN_REDIRECTED:-}" "$shakedown_own" "${SHAKEDOWN_NEW_FILES:-}" |
  shakedown_put settings
export PYTHONPATH="$shakedown_site${PYTHONPATH:+:$PYTHONPATH}"

if [ -n "${BASH_VERSION:-}" ]; then
  shakedown_wrap python
  shakedown_wrap python3
  PATH="$shakedown_site/bin:$PATH"
  {
    # shellcheck disable=SC2016
    printf '{ [[ $0 == /* ]] && echo "ran $0" || echo "ran $PWD/$0"; } 2>/dev/null >>%q || :\n' "$shakedown_notes"
    [ -z "${BASH_ENV:-}" ] || printf '[ ! -r %q ] || . %q\n' "$BASH_ENV" "$BASH_ENV"
  } | shakedown_put bash_env
  export BASH_ENV="$shakedown_site/bash_env"
fi

# Another machine may have the new tree too, and `workdir` may lead into it.
if [ -n "${SHAKEDOWN_REDIRECTED:-}" ]; then
  shakedown_here=$(pwd -P)/
  case $shakedown_here in
    "$shakedown_own"/*) ;;
    "$SHAKEDOWN_REDIRECTED"/*) cd "$shakedown_own${shakedown_here#"$SHAKEDOWN_REDIRECTED"}" 2>/dev/null || : ;;
  esac
fi
unset -f shakedown_put shakedown_wrap
unset shakedown_notes shakedown_site shakedown_own shakedown_here
unset SHAKEDOWN_WATCH SHAKEDOWN_WATCH_PYTHON SHAKEDOWN_OTHER_TREE SHAKEDOWN_REDIRECTED SHAKEDOWN_OWN_TREE SHAKEDOWN_NEW_FILES
