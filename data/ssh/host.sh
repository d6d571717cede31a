#!/bin/bash
# What Shakedown does on a machine that it reaches by ssh. Each call sends this file, some settings and one command on
# standard input. Any step may be cut off and repeated. $0 names the host's folder: RESOURCE-HOST.
set +eu -o pipefail
readonly no_room=10 setup_failed=11 stack_failed=12 no_image=13 gone=14
root="" runtime="" image="" shared="" shared_root="" host_setup="" stack_script="" own_machine="" runner="" spec=""
container_options=() secret_names=() dev=/dev

have() { command -v "$1" >/dev/null; }
is_held() { [[ -e $1 ]] && ! flock -ns "$1" true; }
# Machines may share a home folder.
is_here() { [[ -e $1/machine && $(<"$1/machine") == "$HOSTNAME" ]]; }

locate() {
  cd ~ 2>/dev/null || cd / || exit
  root=$(realpath -ms -- "${root#\~/}") dir=$root/attempts/$0
  [[ -n $runtime ]] || if have podman; then runtime=podman; else runtime=docker; fi
}

probe() {
  local tool lock address port busy=0
  for tool in tar gzip flock setsid find grep realpath dirname stat tail; do
    have $tool || { echo "missing=$tool" && exit; }
  done
  for lock in "$root"/attempts/*/alive; do
    if is_here "${lock%/*}" && is_held "$lock"; then busy=$((busy + 1)); fi
  done
  while port=$((20000 + RANDOM % 10000)) && grep -qs "$(printf ':%04X ' $port)" /proc/net/tcp{,6}; do :; done
  address=${SSH_CONNECTION% *}
  printf '%s\n' "architecture=$(uname -m)" "hostname=$HOSTNAME" "folder=$dir" "address=${address##* }" "port=$port" "busy=$busy"
  for tool in "$root"/runner/*; do echo "runner=${tool##*/}"; done
  if have "$runtime"; then echo "runtime=$runtime"; fi
  for tool in "$root" ${shared_root:+"$shared_root"}; do
    while [[ $tool == /?* && ! -e $tool ]]; do tool=$(dirname "$tool"); done
    [[ -w $tool ]] || echo "unwritable=$tool"
  done
}

# SIZE, with the program on standard input.
put_runner() {
  local part=$root/runner/.$HOSTNAME.$$
  mkdir -p "$root/runner" && cat >"$part" && [[ $(stat -c %s "$part") == "$1" ]] && chmod +x "$part" &&
    mv "$part" "$root/runner/$runner" && return
  rm -f "$part"
  exit $no_room
}

delete() { rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX -- "$@" 2>/dev/null; rm -rf -- "$@"; }; }

# A new machine may still be installing its own updates.
apt_install() {
  local apt=(sudo -n DEBIAN_FRONTEND=noninteractive apt-get -qy -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update
  "${apt[@]}" install "$@"
}

add_nvidias_repository() {
  local url=https://nvidia.github.io/libnvidia-container key=/usr/share/keyrings/shakedown-nvidia.asc
  sudo -n curl -fsSLo $key $url/gpgkey &&
    sudo -n tee /etc/apt/sources.list.d/shakedown-nvidia.list <<<"deb [signed-by=$key] $url/stable/deb/\$(ARCH) /"
}

# For a machine that was made for the job: Google's GPU image has a driver and little else.
equip() {
  if [[ -n $stack_script ]] && ! have uv && ! have micromamba && ! python3 -m pip --version &>/dev/null; then
    apt_install python3-pip || return
  fi
  [[ -n $image && $runtime == docker ]] || return 0
  have docker || apt_install docker.io || return
  if [[ -e $dev/nvidiactl ]] && ! have nvidia-ctk; then
    { apt_install nvidia-container-toolkit || { add_nvidias_repository && apt_install nvidia-container-toolkit; }; } &&
      sudo -n systemctl restart docker || return
  fi
  # A group would count only from the next login.
  docker info &>/dev/null || sudo -n chown "$EUID" /var/run/docker.sock
}

install_stack() (
  PATH=$PATH:$HOME/.local/bin:$root/tools/bin
  if [[ -n $own_machine ]] && ! have uv && ! have micromamba; then python3 -m pip install --quiet --target "$root/tools" uv; fi
  printf %s "$stack_script" >stack.sh && bash stack.sh "$root/stacks" source "$dir/stack"
)

# LABEL, with the suite's folder on standard input.
stage() {
  { mkdir -p "$root/attempts" && (umask 077 && mkdir -p "$dir") && cd "$dir" && exec 8>staging; } || exit $no_room
  flock 8
  [[ ! -e started ]] || return 0
  { echo $$ >staging.pid && echo "$HOSTNAME" >machine && echo "$1" >label && delete source && mkdir source &&
    tar -xzf - -C source --no-same-owner --warning=no-timestamp; } || exit $no_room
  exec </dev/null 2>&1
  # host_setup may need docker, or may be what makes installing it possible. What is still missing shows further on.
  local equipped=yes
  [[ -z $own_machine ]] || equip 8>&- || equipped=""
  [[ -z $host_setup ]] || (cd source && bash -eo pipefail -c "$host_setup") 8>&- || exit $setup_failed
  [[ -n $equipped || -z $host_setup ]] || equip 8>&-
  [[ -z $shared ]] || mkdir -p "$shared" || exit $no_room
  [[ -z $stack_script ]] || install_stack || exit $stack_failed
  [[ -z $image ]] || "$runtime" image inspect "$image" &>/dev/null || "$runtime" pull -q "$image" 8>&- || exit $no_image
}

add_mount() {
  local from=source=$1 to=target=$1
  [[ $1 != *[,\"]* ]] || from=\"${from//\"/\"\"}\" to=\"${to//\"/\"\"}\"
  command+=("--mount=type=bind,$from,$to")
}

container_command() {
  command=("$runtime" run --rm --network=host --pid=host --ipc=host --uts=host --security-opt=label=disable "--name=$0")
  local rootless="" devices=()
  if ((EUID != 0)) && [[ $runtime == podman || $(docker info --format '{{.SecurityOptions}}') == *rootless* ]]; then rootless=yes; fi
  if ((EUID == 0)) || [[ -n $rootless ]]; then command+=(--user=0:0); else command+=("--user=$EUID:$(id -g)" --env=HOME=/tmp); fi
  if [[ -e $dev/nvidiactl ]]; then
    if [[ $runtime == docker ]]; then devices=(--gpus=all); fi
    if [[ $runtime == podman && (-e /etc/cdi || -e /var/run/cdi) ]]; then devices=(--device=nvidia.com/gpu=all); fi
  elif [[ -e $dev/kfd ]]; then
    devices=(--device=/dev/kfd --device=/dev/dri "--group-add=$(stat -c %g "$dev/kfd")")
    if [[ -n $rootless && $runtime == podman ]]; then devices[2]=--group-add=keep-groups; fi
  elif [[ -e $dev/accel0 || -e $dev/vfio/0 ]]; then
    devices=(--privileged) # a TPU
  fi
  # libtpu and RDMA lock much memory, which --privileged lets only root do. A rootless runtime cannot raise the limit.
  [[ -z ${devices[*]} || -n $rootless ]] || devices+=(--ulimit=memlock=-1:-1)
  command+=("${devices[@]}")
  add_mount "$dir"
  add_mount "$root/runner"
  [[ -z $shared ]] || add_mount "$shared_root"
  command+=("${secret_names[@]/#/--env=}" "${container_options[@]}" "--entrypoint=$root/runner/$runner" -- "$image")
}

# FOLDER. Ends whatever a runner that was killed has left running.
end_strays() {
  [[ ! -x $1/runner ]] || "$1/runner" orphans "$1" "${1##*-}"
  [[ ! -e $1/container ]] || { "$(<"$1/container")" kill "${1##*/}"; "$(<"$1/container")" rm --force "${1##*/}"; } &>/dev/null
  true
}

# The lock on `alive` is held for as long as the host runs, which a process id could not show after a restart.
start() {
  local command=("$root/runner/$runner")
  cd "$dir" || exit $gone
  exec 8>staging && flock 8
  if [[ ! -e started ]]; then
    [[ -z $image ]] || { container_command && echo "$runtime" >container; }
    { printf %s "$spec" >attempt.json && ln -sf "$root/runner/$runner" runner && : >>"host-${0##*-}.log" &&
      exec 9>alive && flock 9 && : >started; } || exit $no_room
    # shellcheck disable=SC2016
    setsid -f bash -c "$(declare -f end_strays)"'
      "$@" 9>&- || end_strays "$0"' "$dir" "${command[@]}" run "$dir" "${0##*-}" </dev/null &>runner.log 8>&-
  fi
  exec 8>&- 9>&-
}

# OFFSET. Prints the log from there until the host has ended.
follow() {
  cd "$dir" || exit $gone
  [[ -e started ]] || return 0
  flock -s alive true &>/dev/null &
  tail -c "+$(($1 + 1))" -s 0.05 -f --pid=$! "host-${0##*-}.log" && return
  kill $! 2>/dev/null
  exit $no_room
}

request() { [[ ! -d $dir ]] || echo "$1" >>"$dir/requests"; }

# FOLDER. Names its files, each with a NUL. Links to folders come last, and no folder is entered twice.
list_files() {
  local waiting=("") entered=() pruned=(-false) next real other name
  for ((next = 0; next < ${#waiting[@]}; next++)); do
    real=$(realpath -- "$1/${waiting[next]}") || return
    for other in "${entered[@]}"; do [[ $real/ != "$other"/* ]] || continue 2; done
    find "$real/" \( "${pruned[@]}" \) -prune -o -type f -printf "$(as_format "${waiting[next]}")%P\0" || return
    while IFS= read -rd '' name; do
      [[ ! -f $real/$name ]] || printf '%s\0' "${waiting[next]}$name"
      [[ ! -d $real/$name ]] || waiting+=("${waiting[next]}$name/")
    done < <(find "$real/" \( "${pruned[@]}" \) -prune -o -type l -printf '%P\0')
    entered+=("$real") pruned+=(-o -samefile "$real")
  done
}

as_format() {
  local text=${1//\\/\\\\}
  printf %s "${text//%/%%}"
}

# Fields that end in NUL: the log's size, how far the host got, its result, the runner's complaints, the output's files.
report() {
  local host=host-${0##*-} got=staged
  cd "$dir" || exit $gone
  [[ ! -e started ]] || got=started
  [[ ! -L $host.pid ]] || got=began
  [[ -e $host.result.json ]] || end_strays "$dir"
  printf '%s\0' "$(stat -c %s "$host.log")" $got "$(cat "$host.result.json")" "$(tail -n 3 runner.log)" 2>/dev/null
  [[ ! -d $host ]] || list_files "$host" || exit $no_room
}

list_shared() { [[ ! -d $shared ]] || list_files "$shared" || exit $no_room; }

# FOLDER, with the files' names on standard input. tar's status 1 says that a file changed while it was read.
send() {
  cd "$dir" || exit $gone
  tar -c -f - -I 'gzip -1' -C "$1" --dereference --hard-dereference --mode=u+rwX --no-recursion --null -T -
  (($? <= 1)) || exit $no_room
}

# NAME... Ends these attempts' hosts and deletes their folders.
remove() {
  local name folder
  for name; do
    folder=$root/attempts/$name
    [[ -d $folder ]] || continue
    if is_held "$folder/staging"; then kill -KILL -- "-$(<"$folder/staging.pid")" 2>/dev/null; fi
    if is_held "$folder/alive"; then echo stop >>"$folder/requests" && flock -sw 20 "$folder/alive" true; fi
    [[ -e $folder/host-${name##*-}.result.json ]] || end_strays "$folder"
    delete "$folder" || exit $no_room
  done
}

# OWNER NOW REMOVE. Names the owner's expired attempts and the stacks out of use, and removes them if REMOVE is true.
sweep() {
  local label owner expiry ready
  for label in "$root"/attempts/*/label; do
    { is_here "${label%/*}" && read -r owner expiry <"$label" && [[ $owner == "$1" && $expiry -lt $2 ]]; } || continue
    label=${label%/*}
    echo "attempt ${label##*/}"
    if $3; then remove "${label##*/}"; fi
  done
  for ready in "$root"/stacks/*.ready; do
    [[ -e $ready && $ready != */python-* && $(stat -c %Y "$ready") -lt $(($2 - 30 * 86400)) ]] || continue
    echo "stack $(basename "$ready" .ready)"
    if $3; then flock -n "${ready%.ready}.busy" rm -rf "$ready" "${ready%.ready}"; fi
  done
  true
}
