#include "judge/changed/changed.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "base/sort.h"
#include "base/text.h"
#include "judge/changed/flags.h"
#include "model/pathways.h"

namespace shakedown::judge {
namespace {

using NamedValues = std::map<std::string, std::string>;

// These tell a process where it is and where its peers are, and differ in every run.
constexpr std::array kPlacementVariables = {"SHAKEDOWN_*",
                                            "JAX_COORDINATOR_*",
                                            "MASTER_ADDR",
                                            "MASTER_PORT",
                                            "OMPI_COMM_WORLD_*",
                                            "OMPI_MCA_orte_*",
                                            "SLURM_*",
                                            "PET_MASTER_*",
                                            "MEGASCALE_COORDINATOR_ADDRESS",
                                            "TPU_WORKER_HOSTNAMES",
                                            "VIRTUAL_ENV",
                                            "XLA_FLAGS --xla_dump_to"};
constexpr std::array kAcceleratorVariables = {"XLA_*",  "LIBTPU_*",  "JAX_*",  "*NCCL*",      "CUDA*",
                                              "TPU_*",  "FI_*",      "NVTE_*", "MEGASCALE_*", "UCX_*",
                                              "TORCH*", "PYTORCH_*", "OMP_*",  "LD_*",        "TF_*"};
constexpr std::array kAcceleratorPackages = {
    "jax",  "jaxlib", "jax-*",  "libtpu*", "nvidia-*", "torch*", "triton", "transformer-engine*",
    "flax", "optax",  "orbax*", "maxtext", "axlearn",  "python"};

bool matches_any(std::span<const char* const> patterns, const std::string& name) {
  return std::ranges::any_of(patterns, [&](const char* pattern) { return glob_matches(pattern, name); });
}

NamedValues settings_in(const NamedValues& env) {
  NamedValues settings;
  for (const auto& [name, value] : env) {
    if (!holds_flags(name)) {
      settings[name] = value;
      continue;
    }
    for (const Flag& flag : parse_flags(value)) settings[name + " " + flag.name] = flag.value;
  }
  std::erase_if(settings, [](const auto& setting) { return matches_any(kPlacementVariables, setting.first); });
  return settings;
}

std::string described_commit(const GitState& git) {
  return git.commit.empty() || !git.dirty ? git.commit : git.commit + "-dirty";
}

std::string described_machines(const std::vector<std::string>& machines) {
  const std::set<std::string> sorted(machines.begin(), machines.end());
  return join(std::vector(sorted.begin(), sorted.end()), ", ");
}

// As a whole word, where "-" and "_" are alike: a package is named one way and imported the other.
bool is_mentioned(const std::string& words, const std::string& name) {
  const std::string word = replace_all(lower(name.substr(name.find_last_of(' ') + 1)), "-", "_");
  const std::string_view wanted = std::string_view(word).substr(std::min(word.size(), word.find_first_not_of('_')));
  const auto is_letter = [&](size_t at) {
    return at < words.size() && std::isalnum(static_cast<unsigned char>(words[at])) != 0;
  };
  if (wanted.size() < 3) return false;
  for (size_t at = words.find(wanted); at != std::string::npos; at = words.find(wanted, at + 1)) {
    if (!is_letter(at - 1) && !is_letter(at + wanted.size())) return true;
  }
  return false;
}

int unlikeliness(const Change& change, std::string_view failure_text) {
  if (is_mentioned_in(failure_text, change)) return 0;
  // A change to the HLO is a symptom of one of the others.
  constexpr std::array kOrder = {ChangeKind::env,   ChangeKind::command, ChangeKind::package, ChangeKind::commit,
                                 ChangeKind::image, ChangeKind::machine, ChangeKind::hlo};
  const bool ordinary = (change.kind == ChangeKind::env && !matches_any(kAcceleratorVariables, change.name)) ||
                        (change.kind == ChangeKind::package && !matches_any(kAcceleratorPackages, change.name));
  return 1 + 2 * (std::ranges::find(kOrder, change.kind) - kOrder.begin()) + (ordinary ? 1 : 0);
}

}  // namespace

std::vector<Change> changes_between(const Provenance& before, const Provenance& after, std::string_view failure_text) {
  std::vector<Change> changes = changes_in(ChangeKind::env, settings_in(before.env), settings_in(after.env));
  const auto compare = [&](ChangeKind kind, const char* name, const std::string& old_value,
                           const std::string& new_value) {
    const auto or_none = [](const std::string& value) { return value.empty() ? std::nullopt : std::optional(value); };
    if (old_value != new_value) changes.push_back({kind, name, or_none(old_value), or_none(new_value)});
  };
  const auto compare_if_known = [&](ChangeKind kind, const char* name, const std::string& old_value,
                                    const std::string& new_value) {
    if (!old_value.empty() && !new_value.empty()) compare(kind, name, old_value, new_value);
  };
  compare(ChangeKind::command, "setup", before.setup, after.setup);
  compare(ChangeKind::command, "run", before.run, after.run);
  compare_if_known(ChangeKind::package, "python", before.python, after.python);
  if (before.packages && after.packages)
    std::ranges::move(changes_in(ChangeKind::package, *before.packages, *after.packages), std::back_inserter(changes));
  compare_if_known(ChangeKind::commit, "suite", described_commit(before.git), described_commit(after.git));
  compare(ChangeKind::image, "image", before.image, after.image);
  for (Change& change : changes_in(ChangeKind::image, before.servers, after.servers)) {
    change.name = name_of_server_image(change.name);
    changes.push_back(std::move(change));
  }
  compare_if_known(ChangeKind::machine, "hardware", before.hardware, after.hardware);
  compare_if_known(ChangeKind::machine, "devices", before.devices, after.devices);
  compare_if_known(ChangeKind::machine, "machines", described_machines(before.machines),
                   described_machines(after.machines));
  rank_changes(changes, failure_text);
  return changes;
}

void rank_changes(std::vector<Change>& changes, std::string_view failure_text) {
  sort_by(changes, [&](const Change& change) { return unlikeliness(change, failure_text); });
}

bool is_mentioned_in(std::string_view failure_text, const Change& change) {
  const bool nameable =
      change.kind == ChangeKind::env || (change.kind == ChangeKind::package && change.name != "python");
  return nameable && is_mentioned(replace_all(lower(failure_text), "-", "_"), change.name);
}

}  // namespace shakedown::judge
