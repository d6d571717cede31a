#include "engine/history/lost_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.h"
#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "model/compile_only.h"
#include "model/roles.h"

namespace shakedown::engine {
namespace {

// Equal for two jobs that do the same under different names.
std::string work_of(const JobSpec& spec) {
  return sha256_hex(
      dump_json(Json::array({shown_setup(spec), shown_run(spec), spec.work.env, spec.work.stack.pip,
                             spec.where.target.backend, spec.where.accelerator, spec.where.hosts_stood_for()})));
}

std::vector<std::string> axes_in_name(const std::string& name) {
  const size_t open = name.find('[');
  if (open == std::string::npos) return {};
  const auto parts = split(std::string_view(name).substr(open + 1, name.size() - open - 2), ',');
  std::vector<std::string> axes(parts.begin(), parts.end());
  std::ranges::sort(axes);
  return axes;
}

bool gained_or_lost_an_axis(const std::string& old_name, const JobSpec& spec) {
  const std::string test = std::string(spec.work.compile_only ? kCompileOnlyPrefix : "") + spec.test;
  if (old_name != test && !old_name.starts_with(test + "[")) return false;
  const std::vector<std::string> before = axes_in_name(old_name);
  const std::vector<std::string> after = axes_in_name(spec.name);
  return std::ranges::includes(before, after) || std::ranges::includes(after, before);
}

std::string hardware_text(const std::optional<std::string>& accelerator, std::optional<int> hosts) {
  const std::string count = hosts ? count_of(*hosts, "host") : "hosts";
  return accelerator.value_or("").empty() ? count : count + " of " + *accelerator;
}

}  // namespace

std::string LostHistoryFinder::explain(store::Store& store, const JobRecord& job) {
  store::History history(store);
  for (const HistoryEntry& last : history.entries(history_name(job.spec), 1)) {
    if (last.accelerator.value_or(job.spec.where.accelerator) == job.spec.where.accelerator &&
        last.hosts.value_or(job.spec.where.hosts_stood_for()) == job.spec.where.hosts_stood_for())
      continue;
    return fmt::format("its history starts afresh, since it moved from {} to {}",
                       hardware_text(last.accelerator, last.hosts),
                       hardware_text(job.spec.where.accelerator, job.spec.where.hosts_stood_for()));
  }
  if (run_ != job.run) {
    run_ = job.run;
    orphans_.clear();
    for (auto& [name, last_job] : history.absent_from(job.run)) {
      if (is_compile_only_series(name) == job.spec.work.compile_only) orphans_.push_back({std::move(name), last_job});
    }
  }
  const std::string work = orphans_.empty() ? "" : work_of(job.spec);
  const auto does_the_same = [&](Orphan& orphan) {
    if (!orphan.job) return false;
    if (orphan.work.empty()) orphan.work = work_of(store.load_job(*orphan.job).spec);
    return orphan.work == work;
  };
  auto found = std::ranges::find_if(
      orphans_, [&](const Orphan& orphan) { return gained_or_lost_an_axis(orphan.name, job.spec); });
  if (found == orphans_.end()) found = std::ranges::find_if(orphans_, does_the_same);
  if (found == orphans_.end()) return "";
  return fmt::format("it has no baseline; if it was renamed, `shakedown history rename {} {}` carries its history over",
                     shell_quote(found->name), shell_quote(history_name(job.spec)));
}

}  // namespace shakedown::engine
