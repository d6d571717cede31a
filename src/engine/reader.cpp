#include "engine/reader.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "engine/compilation.h"
#include "engine/disruption/outcome.h"
#include "engine/earlier_attempts.h"
#include "engine/expected_files.h"
#include "engine/golden/check.h"
#include "engine/host_results.h"
#include "engine/inspection.h"
#include "engine/kept_losses.h"
#include "engine/log_checks.h"
#include "engine/logged_mfu.h"
#include "engine/metric_options.h"
#include "engine/secrets.h"
#include "engine/timing.h"
#include "evidence/clues/clues.h"
#include "evidence/waits/flight_recorder.h"
#include "judge/attempt.h"
#include "judge/devices.h"
#include "judge/novelty/baseline.h"
#include "judge/triage/background.h"
#include "model/formula.h"
#include "model/roles.h"
#include "model/thinning.h"
#include "store/encoding.h"

namespace shakedown::engine {
namespace {

evidence::MetricOptions options_with_host_losses(const backend::Launch& launch) {
  evidence::MetricOptions options = metric_options(launch.job, launch.follows_an_attempt);
  options.keep_host_losses = true;
  options.most_host_losses = kMostKeptLosses;
  return options;
}

}  // namespace

AttemptReader::AttemptReader(const backend::Launch& launch, std::optional<TemplateDigest> baseline)
    : launch_(launch),
      baseline_(std::move(baseline)),
      metrics_(launch.job, options_with_host_losses(launch)),
      clues_(launch.job.checks.signatures),
      watch_(launch),
      offsets_(static_cast<size_t>(launch.job.where.total_hosts())),
      arrivals_(offsets_.size()) {}

Activity AttemptReader::read_more() {
  Activity activity;
  std::array<char, 1 << 18> buffer;
  watch_.look_for_ends();
  for (int host = 0; host < std::ssize(offsets_); ++host) {
    const std::string name = protocol::log_name(host);
    const std::string path = launch_.folder.native() + "/" + name;
    int64_t& offset = offsets_[host];
    struct stat status{};
    // Only to the size it has now, or one host that prints without pause would starve the rest.
    if (stat(path.c_str(), &status) == 0 && status.st_size > offset) {
      const Fd log = open_file(path, O_RDONLY);
      lseek(log.get(), offset, SEEK_SET);
      for (size_t count = 0; offset < status.st_size && (count = read_some(log.get(), buffer, path)) > 0;) {
        metrics_.of(host).feed(host, name, {buffer.data(), count});
        clues_.feed(host, name, watch_.feed(host, {buffer.data(), count}));
        arrivals_[host].count({buffer.data(), count});
        offset += static_cast<int64_t>(count);
      }
    }
    arrivals_[host].looked(current_time());
    activity.bytes += offset;
  }
  activity.steps = metrics_.progress();
  activity.steps_of_roles = metrics_.progress_of_roles();
  activity.signs = watch_.signs();
  return activity;
}

Measurements AttemptReader::measure(const judge::Circumstances& circumstances,
                                    std::vector<evidence::FoundFile>& files) {
  const auto log_bytes = static_cast<uintmax_t>(read_more().bytes);
  Doubts unmasked = mask_collected_files(launch_, circumstances);
  const evidence::OwnFiles own(launch_.folder, circumstances.hosts);
  std::vector<evidence::FoundFile> programs;
  const auto read_folder = [&](const fs::path& folder, const std::string& cited_as, std::optional<int> host) {
    std::ranges::move(metrics_.of(host).read_folder(folder, cited_as, host, launch_.job.checks.collect, own, &programs),
                      std::back_inserter(files));
  };
  for (int host = 0; host < launch_.job.where.total_hosts(); ++host)
    read_folder(launch_.folder / protocol::output_name(host), protocol::output_name(host), host);
  if (fs::is_directory(launch_.shared)) read_folder(launch_.shared, "../shared", std::nullopt);
  std::vector<evidence::HostLoss> host_losses;
  Measurements measured = metrics_.finish(&host_losses);
  keep_losses(launch_.folder.parent_path(), launch_.job.checks.collect, log_bytes + bytes_in(files), measured,
              host_losses);
  std::ranges::move(unmasked, std::back_inserter(measured.doubts));
  add_finished_attempt(launch_, measured);
  add_abandoned_trainings(launch_, measured);
  if (!programs.empty()) {
    const auto& hardware = launch_.job.where.hardware;
    inspection_ = inspect(evidence::programs::program_files_among(programs), hardware ? hardware->chip : Chip());
    add_program_metrics(inspection_, launch_.folder, launch_.job.checks, measured);
  }
  add_logged_mfu(launch_.job, measured);
  return measured;
}

JudgedAttempt AttemptReader::finish(const backend::Ending& ending, const GitState& git, const AttemptTimes& times,
                                    Interruptions interruptions) {
  const HostResults hosts(launch_, ending);
  if (launch_.job.work.compile_only) {
    read_more();
    return recorded(judge_compiled_attempt(launch_, hosts, *clues_.finish()), git);
  }
  judge::AttemptFacts facts{.circumstances = hosts.circumstances(), .stacks = hosts.final_stacks()};
  std::vector<evidence::FoundFile> files;
  Measurements& measured = facts.measurements = measure(facts.circumstances, files);
  excuse_cut_files(launch_, watch_.signs(), measured.doubts);
  hosts.add_metrics(measured);
  for (int host = 0; host < std::ssize(arrivals_) && measured.timeline && times.started; ++host) {
    if (!facts.circumstances.hosts[host]) arrivals_[host].write(launch_.folder, host, *times.started);
  }
  std::vector<AttemptTimes> all_times = launch_.times;
  all_times.resize(launch_.attempt);
  all_times.back() = times;
  add_job_goodput(launch_.job, launch_.folder.parent_path(), launch_.attempt, all_times, metric_options(launch_.job),
                  measured);
  evidence::Clues in_logs = *clues_.finish();
  const evidence::Clues in_files = clues_.read_files(files);
  for (const protocol::ObservedStack* stack : facts.stacks) {
    if (stack != nullptr && !stack->packages.empty()) facts.circumstances.packages = &stack->packages;
  }
  const auto ended_well = [](const auto& result) { return result && result->ended_well(); };
  if (!std::ranges::all_of(facts.circumstances.hosts, ended_well))
    in_logs.flights = evidence::read_flight_records(files, measured.warnings);
  const TemplateDigest* baseline = baseline_ ? &*baseline_ : nullptr;
  facts.triaged = judge::diagnose_against(baseline, in_logs, facts.circumstances).failure;
  if (!measured.non_finite_loss) measured.non_finite_loss = judge::non_finite_loss_in(in_files);
  std::ranges::move(judge::background_doubts(in_logs, in_files, facts.circumstances),
                    std::back_inserter(measured.doubts));
  add_formula_metrics(launch_.job.checks.metrics, measured);
  const bool trained = !measured.trainings.empty() && (!measured.trainings[0].guessed || launch_.job.checks.steps);
  std::ranges::move(judge::doubt_devices(launch_.job, facts.circumstances.hosts, trained),
                    std::back_inserter(measured.doubts));

  JudgedAttempt judged{.failure = judge::judge_attempt(launch_.job, facts),
                       .provenance = hosts.provenance(),
                       .ended = hosts.ended(),
                       .ran = hosts.ran(),
                       .coverage = facts.measurements.coverage,
                       .goodput = std::move(facts.measurements.goodput),
                       .doubts = std::move(facts.measurements.doubts),
                       .warnings = std::move(facts.measurements.warnings)};
  if (!judged.failure) judged.failure = check_expected_files(launch_);
  if (!judged.failure) judged.failure = check_golden(launch_.job, facts.measurements.metrics, launch_.folder);
  judged.failure =
      judge_interruptions(launch_, watch_.signs(), facts.circumstances,
                          judged.interruptions.emplace(std::move(interruptions)), std::move(judged.failure));
  if (!judged.failure) judged.failure = check_logs(launch_, judged.doubts);
  std::ranges::copy(ending.warnings, std::back_inserter(judged.warnings));
  std::ranges::move(hosts.warnings(), std::back_inserter(judged.warnings));
  for (Metric& metric : facts.measurements.metrics) {
    std::vector<Point> peaks = sample_evenly(metric.points);
    judged.metrics.push_back({.metric = std::move(metric), .peaks = std::move(peaks)});
  }
  for (const auto& report : facts.measurements.test_reports) {
    for (const auto& test : report.cases) {
      judged.test_cases.push_back({test.name, test.outcome, test.seconds, test.message, false, test.flaky});
    }
  }
  judged.logs = review_logs(launch_, baseline, in_logs, facts.circumstances, judged.failure);
  return recorded(std::move(judged), git);
}

JudgedAttempt AttemptReader::recorded(JudgedAttempt judged, const GitState& git) const {
  mask_findings(launch_.job, judged);
  judged.provenance.git = git;
  if (judged.failure && judged.failure->host) judged.failure->role = role_name(launch_.job, *judged.failure->host);
  if (judged.failure && fs::is_directory(launch_.folder)) store::write_failure(launch_.folder, *judged.failure);
  store::write_provenance(launch_.folder.parent_path(), judged.provenance);
  return judged;
}

}  // namespace shakedown::engine
