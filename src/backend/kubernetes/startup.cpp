#include "backend/kubernetes/startup.h"

#include <fmt/core.h>

#include <algorithm>

#include "backend/kubernetes/pod.h"
#include "backend/ownership.h"
#include "backend/transfer/shared.h"
#include "base/escape.h"
#include "protocol/frames.h"
#include "protocol/letters.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

// Nothing is sent between the agent's last byte and "ready", since `head` may read more than it prints.
constexpr const char* kDeliveryScript = R"sh(set -e; cd "$0"
if [ ! -x agent ]; then
  echo "need $(uname -m)"; read -r size; head -c "$size" >"agent.$$"
  [ $(wc -c <"agent.$$") -eq "$size" ]; chmod +x "agent.$$"; mv "agent.$$" agent
  if read -r sleeper <waiting; then kill "$sleeper" || :; fi
fi
echo ready; exec ./agent link "$0")sh";

// The accelerator's lines come as $1. They may read a node's scripts, which are for bash.
std::string agent_command(const JobSpec& job, bool has_init) {
  const Waits waits = waits_of(job);
  const std::string agent = fmt::format("exec {0}/agent pod {0} {1} {2} {3}", kPodFolder, waits.after.count(),
                                        waits.before.count(), waits.during.count());
  return has_init ? fmt::format(R"(exec bash -c 'eval "$0"; {}' "$1")", agent) : agent;
}

// The image needs only a shell. The launcher delivers the agent, and then ends the sleep.
std::string waiting_script(Duration wait, const std::string& agent) {
  return fmt::format(
      "sleep {} & echo $! >waiting; [ -x agent ] || wait 2>/dev/null; kill $! 2>/dev/null; [ -x agent ] && {}; "
      "echo 'shakedown: no launcher came to start the job'; exit {}",
      std::chrono::ceil<std::chrono::seconds>(wait).count(), agent, protocol::kAbandonedStatus);
}

std::string take_agent() {
  return fmt::format("mv {}/agent-`uname -m` agent && chmod +x agent || exit {}\n", kParcelFolder,
                     protocol::kCutOffStatus);
}

// A bucket that is mounted has no empty folders unless they are made through the mount.
std::string volume_script(const Launch& launch, const std::string& office) {
  return fmt::format(
      "in={0}/${1} out={2}\ncp -R {0}/{3} . && {4} || exit {5}\n{6}./agent relay . \"$in\" \"$out\" &\n",
      shell_quote(office + "/" + launch.resource), kPodNameVariable, shell_quote(office + "/" + kLauncherInbox),
      kParcelFolder,
      is_bucket(settings_of(launch.job).shared_here)
          ? R"(mkdir -p "$in" "$out")"
          : fmt::format("echo >{}/written-${}", shell_quote(office + "/" + launch.resource), kPodNameVariable),
      protocol::kCutOffStatus, take_agent());
}

std::string bucket_script(const Launch& launch, const std::string& office) {
  return fmt::format(R"sh(box={0}; carry() {{ {1}; rclone -q "$@"; }}
(carry copy "$box/{2}" {2} && echo | carry rcat "$box/written-${6}") && mkdir in out || exit {3}
{4}move() {{ carry move --no-check-dest --order-by name --retries 1 --include '{5}' "$@"; }}
while :; do move "$box/${6}" in 2>in.log; sleep 1; done &
while :; do set -- out/{5}; [ -e "$1" ] && move out {7} 2>out.log || sleep 1; done &
./agent relay . in out &
)sh",
                     shell_quote(rclone_path(office + "/" + launch.resource)), kLeadRcloneToS3, kParcelFolder,
                     protocol::kCutOffStatus, take_agent(), protocol::kLetterGlob, kPodNameVariable,
                     shell_quote(rclone_path(office + "/" + kLauncherInbox)));
}

}  // namespace

Duration Waits::shortest() const { return std::min({before, after, during > 0s ? during : after}); }

// A launcher that is alive reaches a new pod in seconds, so a pod that is admitted after its death need not wait long.
Waits waits_of(const JobSpec& job) {
  const KubernetesSettings& settings = settings_of(job);
  const Duration usual = std::max(settings.keep.value_or(0s), kUsualOwnerTimeout);
  return {settings.keep.value_or(10min), settings.owner_timeout.value_or(usual), settings.keep.value_or(1h)};
}

std::vector<std::string> pod_command(const Launch& launch, const std::string& office) {
  const JobSpec& job = launch.job;
  const std::string init = job.where.hardware ? job.where.hardware->pod_init : "";
  const std::string agent = agent_command(job, !init.empty());
  const std::string script = office.empty()      ? waiting_script(waits_of(job).before, agent)
                             : is_bucket(office) ? bucket_script(launch, office) + agent
                                                 : volume_script(launch, office) + agent;
  std::vector<std::string> command = {"/bin/sh", "-c",
                                      fmt::format("trap 'exit 143' TERM; cd {}; {}", kPodFolder, script)};
  if (!init.empty()) command.insert(command.end(), {"sh", init});
  return command;
}

std::vector<std::string> delivery_command() { return {"/bin/sh", "-c", kDeliveryScript, kPodFolder}; }

}  // namespace shakedown::backend::kubernetes
