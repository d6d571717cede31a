#include "suite/xpk/flags.h"

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"

namespace shakedown::suite {
namespace {

constexpr std::string_view kWithValue =
    "--base-docker-image --cluster --colocated-python-sidecar-image --command --debug-dump-gcs --device-type "
    "--docker-image --docker-image-pull-secret --docker-name --env --env-file --experiment-name --max-restarts "
    "--namespace --num-nodes --num-slices --output-manifest-file --priority --project --project-number "
    "--ramdisk-directory --reservation --restart-on-exit-codes --scheduler --script-dir --storage "
    "--termination-grace-period-seconds --tpu-type --ttl-seconds-after-finished --workload --zone";
constexpr std::string_view kWithoutValue =
    "--dependency-auto-download --deploy-stacktrace-sidecar --dry-run --enable-debug-logs --flex --mtc-enabled "
    "--no-dependency-auto-download --no-dry-run --no-quiet --no-sandbox-kubeconfig --no-skip-validation "
    "--no-use-parallel-containers --on-demand --quiet --restart-on-user-code-failure --sandbox-kubeconfig "
    "--skip-validation --spot --use-parallel-containers --use-pathways --use-vertex-tensorboard";

constexpr std::string_view kOfPathways =
    "--custom-pathways-proxy-server-args --custom-pathways-server-args --custom-pathways-worker-args --elastic-slices "
    "--max-slice-restarts --pathways-gcs-location --proxy-server-image --server-image";

bool is_among(std::string_view list, std::string_view name) { return std::ranges::count(split(list, ' '), name) > 0; }

[[noreturn]] void reject_flag(const std::string& name) {
  std::vector<std::string> known;
  for (const std::string_view list : {kWithValue, kWithoutValue, kOfPathways}) {
    for (const std::string_view flag : split(list, ' ')) known.emplace_back(flag);
  }
  const auto near = nearest(name, known);
  reject("\"{}\" is no flag of `xpk workload create`; {}", printable_line(name, 60),
         near ? "did you mean " + *near + "?" : "remove it, or quote the value that it belongs to");
}

}  // namespace

XpkFlags read_xpk_flags(const std::vector<ShellWord>& words) {
  auto word = std::ranges::find(words, "workload", &ShellWord::text);
  const std::string verb = words.end() - word >= 2 ? word[1].text : "";
  if (std::ranges::count(words, "--headless", &ShellWord::text) > 0)
    reject("--headless leaves nothing to test; give a --command, such as `sleep 8h` to use the servers by hand");
  if (verb != "create" && verb != "create-pathways")
    reject("--from-xpk takes a command that starts with `xpk workload create`, in quotes");
  XpkFlags flags;
  if (verb == "create-pathways") flags["--use-pathways"].emplace_back();
  for (word += 2; word != words.end(); ++word) {
    const size_t equals = word->text.find('=');
    std::string name = word->text.substr(0, equals);
    if (name == "-tgps") name = "--termination-grace-period-seconds";
    if (is_among(kWithoutValue, name)) {
      flags[name].emplace_back();
    } else if (!is_among(kWithValue, name) && !is_among(kOfPathways, name)) {
      reject_flag(name);
    } else if (equals != std::string::npos) {
      flags[name].push_back({word->text.substr(equals + 1), word->has_substitution});
    } else if (++word != words.end()) {
      flags[name].push_back(*word);
    } else {
      reject("{} has no value", name);
    }
  }
  return flags;
}

}  // namespace shakedown::suite
