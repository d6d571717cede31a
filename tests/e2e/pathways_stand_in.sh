# Stands in for each of Pathways' servers. It joins the resource manager, and runs the lines that are sent to its port.
# shellcheck shell=sh
echo "started with $*"
for flag in "$@" ${XLA_FLAGS:-}; do
  case $flag in
    --server_port=*) port=${flag#*=} ;;
    --resource_manager_address=*) manager=${flag#*=} ;;
    --xla_dump_to=*) dumps=${flag#*=} ;;
    --unknown) echo "ERROR: Unknown command line flag 'unknown'"; exit 1 ;;
  esac
done

compile() {
  [ -z "${dumps:-}" ] || cat >"$dumps/module_0001.jit_train_step.before_optimizations.txt" <<END
HloModule jit_train_step

ENTRY main {
  x = f32[8]{0} parameter(0)
  ROOT y = f32[8]{0} $1(x, x)
}
END
}

trap 'echo "*** SIGTERM received by PID 1 ***"; exit 143' TERM
mkfifo /orders
exec 3<>/orders
while [ -n "${manager:-}" ] && ! echo "echo joined by ${MEGASCALE_SLICE_ID:-proxy}" | nc "${manager%:*}" "${manager#*:}"; do
  sleep 1
done
# Only now, so that an order which is taken is also carried out.
nc -ll -p "${port:-${GRPC_SERVER_ADDRESS#*:}}" -e /busybox sh -c 'cat >/orders' &
while :; do
  read -r order <&3 && eval "$order"
done
