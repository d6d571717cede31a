#include "suite/xpk/convert.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.h"
#include "base/escape.h"
#include "base/files.h"
#include "base/json.h"
#include "base/text.h"
#include "protocol/credential_names.h"
#include "suite/xpk/flags.h"

namespace shakedown::suite {
namespace {

// They steer xpk itself, or ask for what Shakedown does anyway.
constexpr std::string_view kNeedless =
    "--dependency-auto-download --docker-name --dry-run --on-demand --output-manifest-file --project-number --quiet "
    "--sandbox-kubeconfig --skip-validation --ttl-seconds-after-finished";

std::string yaml_text(std::string_view text) { return dump_json(replace_all(text, "${{", "${{ '${{' }}")); }

std::string yaml_line(std::string_view key, std::string_view text) {
  return text.empty() ? "" : fmt::format("    {}: {}\n", key, yaml_text(text));
}

std::string yaml_script(std::string_view script) {
  if (printable(script) != script || contains(script, "${{")) return yaml_text(script) + "\n";
  return "|-\n      " + replace_all(script, "\n", "\n      ") + "\n";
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
    const std::string stack = stack_lines();
    const std::string test = test_lines();
    const std::string place = target_lines(cluster);
    for (const auto& [flag, values] : flags_) {
      if (!flag.starts_with("--no-") && std::ranges::count(split(kNeedless, ' '), flag) == 0) note_left_out(flag);
    }
    notes_.emplace_back("Add `steps` and `expect` to the test, so that exit status 0 alone does not pass it.");
    std::string text;
    for (const std::string& note : notes_) text += "# " + printable_line(note) + "\n";
    text +=
        fmt::format("version: 1\n\nstacks:\n  image:\n{}\ntargets:\n  {}:\n{}\ntests:\n  {}:\n    stack: image\n{}{}",
                    stack, target, place, name, yaml_line("target", target), test);
    return {text, notes_};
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

  std::string count_line(std::string_view key, const std::string& flag) {
    const auto count = take_count(flag);
    return count ? fmt::format("    {}: {}\n", key, *count) : "";
  }

  void note_left_out(const std::string& flag) {
    std::string remedy;
    if (flag == "--storage") remedy = ": name its claim under the target's `volumes`";
    if (flag == "--debug-dump-gcs") remedy = ": `run --against` dumps and collects HLO by itself";
    if (flag.starts_with("--restart-on")) remedy = ": a job is retried if its logs show a fault of the infrastructure";
    notes_.push_back(flag + " was left out" + remedy + ".");
  }

  std::string stack_lines() {
    const std::string own = take("--docker-image");
    const std::string base = take("--base-docker-image");
    const std::string folder = take("--script-dir");
    if (!own.empty())
      notes_.emplace_back("Jobs start in a copy of this folder. To start in the image's, as xpk does, set `workdir`.");
    if (own.empty() && !folder.empty() && fs::path(folder).lexically_normal() != ".")
      notes_.push_back("Move this file into " + folder + ": the suite's folder is what is copied to the hosts.");
    if (!own.empty()) return yaml_line("image", own);
    return yaml_line("image", base.empty() ? "python:3.10" : base);
  }

  // A CPU type, such as n2-standard-32-4, is a machine type and a count.
  std::string hardware_lines() {
    std::string type = take("--tpu-type");
    if (const std::string device = take("--device-type"); !device.empty()) type = device;
    if (type.empty()) reject("the command needs --tpu-type or --device-type");
    const std::vector<std::string_view> parts = split(type, '-');
    const std::string nodes = count_line("hosts", "--num-nodes");
    if (parts.size() == 4 && parse_int(parts[2]) && parse_int(parts[3])) {
      selector_["node.kubernetes.io/instance-type"] = type.substr(0, type.rfind('-'));
      return fmt::format("    hosts: {}\n", parts[3]);
    }
    const bool is_tpu = type.starts_with('v') || type.starts_with("tpu");
    return yaml_line("accelerator", type) + (is_tpu ? "" : nodes);
  }

  std::string variable_lines() {
    std::vector<std::string> settings;
    if (const std::string file = take("--env-file"); !file.empty()) {
      const std::string text = replace_all(read_file(file), "\xEF\xBB\xBF", "");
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
    std::string lines = variables.empty() ? "" : "    env:\n";
    for (const auto& [name, value] : variables) lines += fmt::format("      {}: {}\n", name, yaml_text(value));
    if (secrets_.empty()) return lines;
    const std::string names = join(std::vector(secrets_.begin(), secrets_.end()), ", ");
    notes_.push_back("Export " + names + " before each run: secrets are passed by name, and never written down.");
    return lines + "    secrets: [" + names + "]\n";
  }

  std::string test_lines() {
    const ShellWord command = take_word("--command");
    if (trim(command.text).empty()) reject("the command needs --command");
    if (command.has_substitution)
      notes_.emplace_back("The $(...) in `run` now runs on each host, and may differ there.");
    std::string lines = hardware_lines();
    lines += count_line("slices", "--num-slices");
    lines += count_line("retries", "--max-restarts");
    lines += variable_lines();
    return lines + "    run: " + yaml_script(trim(command.text));
  }

  // xpk makes regional clusters, and gcloud names a context after its cluster's project and location.
  std::string context_line(const std::string& cluster) {
    const std::string project = take("--project");
    const std::string zone = take("--zone");
    if (project.empty() || zone.empty() || cluster.empty()) {
      notes_.emplace_back("The target has no `context`, so kubectl's current one is used.");
      return "";
    }
    const std::string region = std::ranges::count(zone, '-') > 1 ? zone.substr(0, zone.rfind('-')) : zone;
    return yaml_line("context", fmt::format("gke_{}_{}_{}", project, region, cluster));
  }

  std::string target_lines(const std::string& cluster) {
    std::string lines = "    backend: kubernetes\n" + context_line(cluster);
    lines += yaml_line("namespace", take("--namespace")) + "    queue: multislice-queue\n";
    const std::string priority = take("--priority");
    lines += yaml_line("priority", priority.empty() ? "medium" : priority);
    lines += yaml_line("pull_secrets", take("--docker-image-pull-secret"));
    if (!take_all("--spot").empty()) selector_["cloud.google.com/gke-spot"] = "true";
    if (!take_all("--flex").empty()) selector_["cloud.google.com/gke-queued"] = "true";
    if (const std::string name = take("--reservation"); !name.empty())
      selector_["cloud.google.com/reservation-name"] = name;
    if (!selector_.empty()) lines += "    node_selector: " + dump_json(selector_) + "\n";
    Json pod;
    if (const std::string scheduler = take("--scheduler"); !scheduler.empty()) pod["spec"]["schedulerName"] = scheduler;
    if (const auto seconds = take_count("--termination-grace-period-seconds"))
      pod["spec"]["terminationGracePeriodSeconds"] = *seconds;
    return pod.is_null() ? lines : lines + "    pod_patch: " + dump_json(pod) + "\n";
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
