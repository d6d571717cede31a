#include "github/gate/forks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "github/gate/build_secrets.h"
#include "protocol/credential_names.h"
#include "protocol/recorded.h"

namespace shakedown::github {
namespace {

bool is_within(const fs::path& path, const fs::path& place) {
  // Both are relative to the suite's folder, so a place of nothing but dots is that folder or one around it.
  const auto ups = [](const fs::path& each) { return std::ranges::count(each, fs::path("..")); };
  if (std::ranges::all_of(place, [](const fs::path& part) { return part == "." || part == ".."; }))
    return ups(path) <= ups(place);
  return std::ranges::mismatch(place, path).in1 == place.end();
}

// Without one that is recorded, a fork's job would differ from its baseline for no fault of the fork.
bool is_needed_variable(const std::string& name) {
  constexpr std::array kNeeded = {"PATH",       "HOME",       "USER",     "LOGNAME", "SHELL",   "PWD",    "OLDPWD",
                                  "SHLVL",      "_",          "LANG",     "LC_*",    "TZ",      "TMPDIR", "TERM",
                                  "PYTHONPATH", "SSL_CERT_*", "NVIDIA_*", "SLURM_*", "MODULE*", "LMOD_*"};
  const bool needed =
      std::ranges::any_of(kNeeded, [&](const char* pattern) { return glob_matches(pattern, name); }) ||
      std::ranges::any_of(protocol::kRecordedPrefixes, [&](std::string_view start) { return name.starts_with(start); });
  return needed && !protocol::names_a_credential(name);
}

bool mounts_a_secret(const Json& volume) {
  const auto is_secret = [](const Json& source) { return source.contains("secret"); };
  const Json::json_pointer projected("/projected/sources");
  return is_secret(volume) || (volume.contains(projected) &&
                               std::any_of(volume.at(projected).begin(), volume.at(projected).end(), is_secret));
}

}  // namespace

std::string fork_refusal(const JobSpec& job, const app::StackInputs& inputs, const ForkRules& rules) {
  const TargetSpec& target = job.where.target;
  if (rules.targets && std::ranges::count(*rules.targets, target.name) == 0)
    return fmt::format("The target {} is not among the base branch's fork_targets", target.name);
  const Isolation isolation = target.can().isolation;
  if (isolation == Isolation::unknown)
    return fmt::format("Code from a fork does not run on the back end {}, which is not known to keep it apart",
                       target.backend);
  if (isolation == Isolation::none && !rules.allowed.local)
    return "Code from a fork does not run on the server's own machine without serve --allow-forks local";
  if (isolation == Isolation::same_account && !rules.allowed.slurm)
    return "Code from a fork does not run under the server's own Slurm account without serve --allow-forks slurm";
  if (job.work.stack.is_system()) return "";
  // Such a stack is installed on the hosts, where the job could read what the installer was given.
  if (inputs.has_credentials && !job.work.stack.has_image() && !target.can().sees_the_home)
    return fmt::format("The stack {} needs credentials on its hosts, and a fork gets none", job.work.stack.name);
  // A link in place of a folder above an input changes that too.
  const auto is_input = [&](const fs::path& path) {
    return std::ranges::any_of(inputs.paths,
                               [&](const fs::path& place) { return is_within(path, place) || is_within(place, path); });
  };
  const bool as_on_base =
      std::ranges::count(rules.stacks, job.work.stack) > 0 && std::ranges::none_of(rules.changed, is_input);
  if (!as_on_base && is_built_with_secrets(job.work.stack)) {
    return fmt::format("The stack {} or a file that it is built from is changed, and a fork's build gets no secrets",
                       job.work.stack.name);
  }
  if (as_on_base || rules.allowed.builds) return "";
  return fmt::format(
      "The stack {} or a file that it is built from is changed, and a fork's stack is not built on the "
      "server without serve --allow-forks builds",
      job.work.stack.name);
}

void confine_fork(JobSpec& job, const std::vector<std::string>& inherited, const ForkAllowance& allowed) {
  job.work.secrets.clear();
  if (auto& cluster = job.where.target.kubernetes) {
    cluster->secrets.clear();
    cluster->secret_variables.clear();
    std::erase_if(cluster->volumes,
                  [](const auto& volume) { return mounts_a_secret(parse_json(volume.second, volume.first)); });
  }
  // Imports are tried on the server, with the job's own PYTHONPATH.
  if (!allowed.builds) job.work.stack.imports.clear();
  for (Role& role : job.roles) {
    if (role.stack && !allowed.builds) role.stack->imports.clear();
  }
  if (!job.where.target.can().inherits_variables) return;
  for (const std::string& name : inherited) {
    if (!is_needed_variable(name)) job.work.env.try_emplace(name, std::nullopt);
  }
}

}  // namespace shakedown::github
