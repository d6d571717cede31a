#include "suite/xpk/convert.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/escape.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "base/unicode.h"
#include "protocol/credential_names.h"
#include "suite/xpk/flags.h"

namespace shakedown::suite {
namespace {

// They steer xpk itself, or ask for what Shakedown does anyway.
constexpr std::string_view kNeedless =
    "--dependency-auto-download --docker-name --dry-run --on-demand --output-manifest-file --project-number --quiet "
    "--sandbox-kubeconfig --skip-validation --ttl-seconds-after-finished";

void set_if_given(Json& map, const char* key, std::string_view text) {
  if (!text.empty()) map[key] = text;
}

// A workload's name often ends in the date, which a test's must not.
std::string name_from(const ShellWord& word, const std::string& otherwise) {
  std::string name = word.text.substr(0, word.text.find_first_of("$`"));
  std::erase_if(name,
                [](char letter) { return letter != '-' && std::isalnum(static_cast<unsigned char>(letter)) == 0; });
  name.erase(name.find_last_not_of('-') + 1);
  return name.empty() || name.front() == '-' ? otherwise : name;
}

class XpkConverter {
 public:
  explicit XpkConverter(const ShellCommand& command)
      : flags_(read_xpk_flags(command.words)), secrets_(command.secrets) {}

  ConvertedSuite convert() {
    const std::string cluster = take("--cluster");
    const std::string target = name_from({cluster}, "cluster");
    const std::string name = name_from(take_word("--workload"), "workload");
    Json suite = {{"version", 1}, {"strict", true}, {"stacks", {}}, {"targets", {}}, {"tests", {}}};
    suite["stacks"]["image"]["image"] = take_image();
    suite["tests"][name] = take_test(target);
    if (!take_all("--use-pathways").empty()) take_pathways(suite["stacks"]["image"], suite["tests"][name]);
    suite["targets"][target] = take_target(cluster);
    for (const auto& [flag, values] : flags_) {
      if (!flag.starts_with("--no-") && std::ranges::count(split(kNeedless, ' '), flag) == 0) note_left_out(flag);
    }
    return written_suite(std::move(suite), notes_);
  }

 private:
  std::vector<ShellWord> take_all(const std::string& flag) {
    auto found = flags_.extract(flag);
    return found ? std::move(found.mapped()) : std::vector<ShellWord>();
  }

  ShellWord take_word(const std::string& flag) {
    const std::vector<ShellWord> values = take_all(flag);
    return values.empty() ? ShellWord() : values.back();
  }

  static const std::string& plain(const std::string& flag, const ShellWord& word) {
    if (word.has_substitution)
      reject("the value of {} runs a command, which Shakedown will not; write its result", flag);
    return word.text;
  }

  std::string take(const std::string& flag) {
    const ShellWord word = take_word(flag);
    return plain(flag, word);
  }

  std::optional<int64_t> take_count(const std::string& flag) {
    const std::string text = take(flag);
    if (!text.empty() && !parse_int(text)) reject("{} is \"{}\", and must be a number", flag, printable_line(text, 60));
    return parse_int(text);
  }

  void note_left_out(const std::string& flag) {
    std::string remedy;
    if (flag == "--storage") remedy = ": name its claim under the target's `volumes`";
    if (flag == "--debug-dump-gcs") remedy = ": `run --against` dumps and collects HLO by itself";
    if (flag.starts_with("--restart-on")) remedy = ": a job is retried if its logs show a fault of the infrastructure";
    notes_.push_back(flag + " was left out" + remedy + ".");
  }

  std::string take_image() {
    const std::string own = take("--docker-image");
    const std::string base = take("--base-docker-image");
    const std::string folder = take("--script-dir");
    if (!own.empty())
      notes_.emplace_back("Jobs start in a copy of this folder. To start in the image's, as xpk does, set `workdir`.");
    if (own.empty() && !folder.empty() && fs::path(folder).lexically_normal() != ".")
      notes_.push_back("Move this file into " + folder + ": the suite's folder is what is copied to the hosts.");
    return !own.empty() ? own : base.empty() ? "python:3.10" : base;
  }

  // A CPU type, such as n2-standard-32-4, is a machine type and a count.
  void take_hardware(Json& test) {
    std::string type = take("--tpu-type");
    if (const std::string device = take("--device-type"); !device.empty()) type = device;
    if (type.empty()) reject("the command needs --tpu-type or --device-type");
    const std::vector<std::string_view> parts = split(type, '-');
    const auto nodes = take_count("--num-nodes");
    if (parts.size() == 4 && parse_int(parts[2]) && parse_int(parts[3])) {
      selector_["node.kubernetes.io/instance-type"] = type.substr(0, type.rfind('-'));
      test["hosts"] = parse_int(parts[3]);
      return;
    }
    const bool is_tpu = type.starts_with('v') || type.starts_with("tpu");
    test["accelerator"] = type;
    if (nodes && !is_tpu) test["hosts"] = *nodes;
  }

  void take_variables(Json& test) {
    std::vector<std::string> settings;
    if (const std::string file = take("--env-file"); !file.empty()) {
      const std::string text = without_marks(decode_text(read_file(file)));
      for (const std::string_view line : split_lines(text)) {
        if (!trim(line).empty() && !trim(line).starts_with('#')) settings.emplace_back(line);
      }
    }
    for (const ShellWord& word : take_all("--env")) settings.push_back(plain("--env", word));
    std::map<std::string, std::string> variables;
    for (const std::string& setting : settings) {
      const size_t equals = setting.find('=');
      const std::string name = setting.substr(0, equals);
      // A bare name takes its value from the caller's environment, as a secret does.
      if (equals == std::string::npos || protocol::names_a_credential(name)) secrets_.insert(name);
      if (!secrets_.contains(name)) variables[name] = setting.substr(equals + 1);
    }
    for (const auto& [name, value] : variables) test["env"][name] = value;
    if (secrets_.empty()) return;
    const std::string names = join(std::vector(secrets_.begin(), secrets_.end()), ", ");
    notes_.push_back("Export " + names + " before each run: secrets are passed by name, and never written down.");
    test["secrets"] = secrets_;
  }

  Json take_test(const std::string& target) {
    const ShellWord command = take_word("--command");
    if (trim(command.text).empty()) reject("the command needs --command");
    if (command.has_substitution)
      notes_.emplace_back("The $(...) in `run` now runs on each host, and may differ there.");
    Json test = {{"stack", "image"}, {"target", target}};
    take_hardware(test);
    if (const auto slices = take_count("--num-slices")) test["slices"] = *slices;
    if (const auto retries = take_count("--max-restarts")) test["retries"] = *retries;
    take_variables(test);
    test["run"] = trim(command.text);
    return test;
  }

  // xpk's own defaults are in a registry and a bucket of Google's, which a suite must name for itself.
  std::string take_or_ask_for(const std::string& flag) {
    const std::string value = take(flag);
    if (value.empty())
      reject("Shakedown has no default for {}; add it, with the value that xpk's --dry-run shows", flag);
    return value;
  }

  void take_pathways(Json& stack, Json& test) {
    stack["pathways"]["server"] = take_or_ask_for("--server-image");
    stack["pathways"]["proxy"] = take_or_ask_for("--proxy-server-image");
    set_if_given(stack["pathways"], "sidecar", take("--colocated-python-sidecar-image"));
    test["launcher"] = "pathways";
    Json& own = test["pathways"] = {{"scratch", take_or_ask_for("--pathways-gcs-location")}};
    const int64_t restarts = take_count("--max-slice-restarts").value_or(1);
    if (const int64_t elastic = take_count("--elastic-slices").value_or(0); elastic > 0)
      own.update({{"elastic_slices", elastic}, {"restarts", restarts}});
    for (const auto& [role, flag] : {std::pair("proxy", "--custom-pathways-proxy-server-args"),
                                     {"manager", "--custom-pathways-server-args"},
                                     {"worker", "--custom-pathways-worker-args"}}) {
      const std::string words = take(flag);
      for (const std::string_view word : split(words, ' ')) {
        if (!word.empty()) own[role]["args"].push_back(word);
      }
    }
  }

  void take_ramdisk(Json& target) {
    const std::string folder = take("--ramdisk-directory");
    if (folder.empty()) return;
    target["ramdisk"]["path"] = folder.starts_with('/') ? folder : "/" + folder;
    if (!take_all("--mtc-enabled").empty()) target["ramdisk"]["multi_tier"] = true;
  }

  // xpk makes regional clusters, and gcloud names a context after its cluster's project and location.
  std::string take_context(const std::string& cluster) {
    const std::string project = take("--project");
    const std::string zone = take("--zone");
    if (project.empty() || zone.empty() || cluster.empty()) {
      notes_.emplace_back("The target has no `context`, so kubectl's current one is used.");
      return "";
    }
    const std::string region = std::ranges::count(zone, '-') > 1 ? zone.substr(0, zone.rfind('-')) : zone;
    return fmt::format("gke_{}_{}_{}", project, region, cluster);
  }

  Json take_target(const std::string& cluster) {
    Json target = {{"backend", "kubernetes"}};
    set_if_given(target, "context", take_context(cluster));
    set_if_given(target, "namespace", take("--namespace"));
    target["queue"] = "multislice-queue";
    target["priority"] = "medium";
    set_if_given(target, "priority", take("--priority"));
    set_if_given(target, "pull_secrets", take("--docker-image-pull-secret"));
    if (!take_all("--spot").empty()) selector_["cloud.google.com/gke-spot"] = "true";
    if (!take_all("--flex").empty()) selector_["cloud.google.com/gke-queued"] = "true";
    if (const std::string name = take("--reservation"); !name.empty())
      selector_["cloud.google.com/reservation-name"] = name;
    if (!selector_.empty()) target["node_selector"] = selector_;
    take_ramdisk(target);
    if (const std::string scheduler = take("--scheduler"); !scheduler.empty())
      target["pod_patch"]["spec"]["schedulerName"] = scheduler;
    if (const auto seconds = take_count("--termination-grace-period-seconds"))
      target["pod_patch"]["spec"]["terminationGracePeriodSeconds"] = *seconds;
    return target;
  }

  XpkFlags flags_;
  std::set<std::string> secrets_;
  std::map<std::string, std::string> selector_;
  std::vector<std::string> notes_;
};

}  // namespace

ConvertedSuite suite_from_xpk(std::string_view command, const Environment& environment) {
  return XpkConverter(split_command(command, environment)).convert();
}

}  // namespace shakedown::suite
