#include "engine/against/baseline.h"

#include <fmt/core.h>

#include "base/embedded.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/against/layers.h"
#include "model/roles.h"
#include "model/shards.h"

namespace shakedown::engine {
namespace {

// The folder is filled before the run has one, and a kill may come before it is moved there.
fs::path baseline_folder(const RunRecord& run) {
  fs::path folder = run.folder / "against";
  const fs::path staged = run.home / run.options.against;
  if (!fs::exists(folder) && fs::exists(staged)) {
    make_folders(run.folder);
    fs::rename(staged, folder);
  }
  return folder;
}

}  // namespace

std::string mention_of_shared(std::string_view test) { return fmt::format("${{{{ needs.{}.shared }}}}", test); }

void save_baseline(const Baseline& baseline, const fs::path& folder) {
  const AgainstRequest& request = baseline.request;
  write_file(folder / "baseline.json",
             dump_json({{"reference", request.reference},
                        {"repeats", request.repeats},
                        {"tolerance", request.options.tolerance.value_or(kDefaultLossTolerance)},
                        {"tolerance_is_given", request.options.tolerance.has_value()},
                        {"modules", request.options.modules},
                        {"commit", baseline.commit},
                        {"repository", baseline.repository},
                        {"jobs", baseline.jobs}}));
}

void turn_on_dumps(JobSpec& job) {
  // Its hooks dump the step anyway, and nothing else.
  if (job.work.compile_only) return;
  job.work.env["SHAKEDOWN_DUMP_HLO"] = data_file("against/dump_hlo.sh");
  job.work.env["SHAKEDOWN_SITECUSTOMIZE"] = data_file("against/sitecustomize.py");
  // A program that comes out of the cache is not dumped.
  job.work.env["JAX_ENABLE_COMPILATION_CACHE"] = "false";
  job.work.run.insert(0, kDumpCommand);
  ask_for_layers(job);
}

bool has_dumps_on(const JobSpec& job) { return job.work.env.contains("SHAKEDOWN_DUMP_HLO"); }

fs::path work_tree_of(const RunRecord& run) { return baseline_folder(run) / "tree"; }

Baseline load_baseline(const RunRecord& run) {
  const fs::path file = baseline_folder(run) / "baseline.json";
  const Json json = parse_json(read_file(file), file.string());
  const double tolerance = json.at("tolerance");
  const bool is_given = json.value("tolerance_is_given", tolerance != kDefaultLossTolerance);
  return {{json.at("reference"),
           json.at("repeats"),
           {is_given ? std::optional(tolerance) : std::nullopt, json.at("modules")}},
          json.at("commit"),
          json.at("repository"),
          json.at("jobs")};
}

std::optional<JobSpec> old_side_of(Services& services, const RunRecord& run, const Baseline& baseline,
                                   const JobRecord& job) {
  const auto found = baseline.jobs.find(job.spec.name);
  if (found == baseline.jobs.end()) return std::nullopt;
  JobSpec old = found->second;
  old.work.source = baseline.commit.empty() ? job.spec.work.source
                                            : fs::weakly_canonical(work_tree_of(run) / old.work.source).native();
  for (const JobId id : job.needs) {
    const JobRecord need = services.store().load_job(id);
    const std::string place =
        services.backend_for(need.spec.where.target).shared_place(need.spec, need.shared_folder());
    for_each_text(old, [&](std::string& text) { text = replace_all(text, mention_of_shared(need.spec.test), place); });
  }
  // The old side is there to be compared with, whatever is now expected of the new one.
  old.checks.expect.clear();
  old.checks.expect_log.clear();
  old.checks.expect_files.clear();
  old.checks.golden.clear();
  old.checks.strict = false;
  for (const char* name : {kShardPlanVariable, "SHAKEDOWN_QUARANTINE"}) {
    if (job.spec.work.env.contains(name)) old.work.env[name] = job.spec.work.env.at(name);
  }
  old.checks.unsteady_dimensions = job.spec.checks.unsteady_dimensions;
  turn_on_dumps(old);
  return old;
}

}  // namespace shakedown::engine
