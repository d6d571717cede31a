// Writes all the reports of runs of trivial jobs.
#include "report/run/reports.h"

#include <benchmark/benchmark.h>

#include "support/runs.h"

namespace shakedown {
namespace {

void all_reports(benchmark::State& state) {
  const TempFolder folder;
  RunRecord run = testing::empty_run(folder.path());
  auto packages = std::make_shared<Packages>();
  for (int i = 0; i < 100; ++i) (*packages)[fmt::format("package-{}", i)] = "1.2.3";
  for (int i = 0; i < state.range(0); ++i) {
    JobRecord& job = testing::add_job(run, "trivial", {{"n", std::to_string(i), true}});
    job.provenance = {.run = "true", .python = "3.11.2", .packages = packages, .machines = {"machine"}};
    job.metrics.push_back({.metric = {.name = "peak_memory", .value = 3e6, .count = 1}});
    if (state.range(1) != 0) testing::fail_job(job, Cause::exception, fmt::format("error {}", i));
    testing::write_host_log(job, "one line\n");
  }
  for ([[maybe_unused]] auto round : state) {
    report::write_reports(run);
    benchmark::DoNotOptimize(report::run_summary(run, {}));
  }
}

BENCHMARK(all_reports)
    ->ArgsProduct({{1000, 10000}, {0, 1}})
    ->ArgNames({"jobs", "failing"})
    ->MeasureProcessCPUTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace shakedown

BENCHMARK_MAIN();
