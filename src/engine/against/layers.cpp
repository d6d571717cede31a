#include "engine/against/layers.h"

#include <fmt/core.h>

#include "engine/golden/arrays.h"
#include "protocol/attempt.h"

namespace shakedown::engine {
namespace {

// python/shakedown/recording.py reads it.
constexpr const char* kRecordVariable = "SHAKEDOWN_RECORD";

fs::path layers_file_of(const JobRecord& job) {
  if (job.attempts.empty()) return {};
  return job.attempt_folder(job.attempts.back().number) / protocol::output_name(0) / evidence::arrays::kLayersName;
}

}  // namespace

void ask_for_layers(JobSpec& job) {
  if (!job.work.compile_only) job.work.env.try_emplace(kRecordVariable, "offer");
}

bool can_record_layers(const Comparison& comparison, const JobRecord& before, const JobRecord& after) {
  const auto offers = [](const JobRecord& job) {
    const auto asked = job.spec.work.env.find(kRecordVariable);
    return asked != job.spec.work.env.end() && asked->second == "offer" && fs::exists(layers_file_of(job));
  };
  return comparison.loss && comparison.loss->verdict == Sameness::different && comparison.obstacle.empty() &&
         !comparison.held_to.reported.contains("loss") && offers(before) && offers(after);
}

JobSpec recording_one_step(JobSpec job) {
  job.work.env[kRecordVariable] = "step";
  job.work.interrupts.clear();
  job.checks = {.collect = job.checks.collect,
                .timeout = job.checks.timeout,
                .stall = job.checks.stall,
                .retries = job.checks.retries};
  return job;
}

void compare_layers(const std::array<JobRecord, 2>& recordings, Comparison& comparison) {
  std::array<evidence::arrays::FoundArrays, 2> layers;
  for (size_t side = 0; side < 2; ++side) {
    if (const fs::path file = layers_file_of(recordings[side]); fs::exists(file))
      layers[side] = evidence::arrays::find_arrays(file);
    if (!layers[side].arrays.empty()) continue;
    comparison.warnings.push_back(fmt::format("no layer of {} was recorded; see shakedown logs {}",
                                              side == 0 ? "before" : "after", recordings[side].id));
    return;
  }
  comparison.layers = compare_arrays(layers, {.usual = {comparison.held_to.array_tolerance}, .only_common = true});
  if (!comparison.layers)
    comparison.warnings.emplace_back("the sides' layers have no name in common, so they were not compared");
}

}  // namespace shakedown::engine
