#include "evidence/metrics/collector.h"

#include <algorithm>

#include "base/error.h"
#include "base/escape.h"
#include "base/parallel.h"
#include "base/text.h"
#include "evidence/junit/junit.h"
#include "evidence/metrics/assembly.h"
#include "evidence/metrics/event_metrics.h"
#include "evidence/metrics/file_order.h"
#include "evidence/metrics/golden_values.h"
#include "evidence/metrics/log_metrics.h"
#include "evidence/tensorboard/events.h"
#include "model/alike_doubts.h"

namespace shakedown::evidence {
namespace {

constexpr size_t kMostWarnings = 50;

// What reading one file gave, other than rows.
struct FileResult {
  Doubts doubts;
  std::vector<std::string> warnings;
  std::optional<TestReport> report;
  RerunNotes reruns;
  Timeline timeline;
  std::optional<HostCitation> non_finite_evaluation;
};

}  // namespace

struct MetricCollector::State {
  MetricOptions options;
  std::shared_ptr<const FormatCatalogue> catalogue;  // these four wait for the first byte
  std::optional<RowRecorder> recorder;
  std::optional<RowBatch> batch;
  std::optional<guess::Guesses> guesses;
  RerunNotes reruns;
  Timeline timeline;
  std::optional<HostCitation> non_finite_evaluation;
  std::map<std::pair<int, std::string>, LogMetrics> live;
  size_t files_read = 0;
  bool logs_have_steps = false;
  std::map<std::string, bool> includes;  // whether each has matched a file
  Measurements result;

  void start() {
    if (catalogue) return;
    catalogue = catalogue_for(options);
    batch.emplace(recorder.emplace(*catalogue, options));
    guesses.emplace(*catalogue, options);
  }

  void add_doubts(Doubts doubts) { std::ranges::move(doubts, std::back_inserter(result.doubts)); }

  FileResult read_one(const FoundFile& file, size_t order, EvaluationSign evaluation) {
    FileResult read;
    Input input(file.path, file.start);
    const std::string_view head = input.head();
    if (looks_like_events(head)) {
      read.doubts = read_event_files({{&file}}, &input, order, *catalogue, *recorder);
    } else if (looks_like_junit(file, head)) {
      read.report = read_junit(file, input, read.warnings);
    } else if (looks_like_golden_values(head)) {
      read.doubts = read_golden_values(file, input, order, *catalogue, *recorder);
    } else {
      RowBatch rows(*recorder);
      LogMetrics log(*catalogue, *recorder, rows, *guesses, file, order, evaluation);
      // So that the lines keep their numbers.
      if (file.lines_before > 0) log.feed(std::string(file.lines_before, '\n'));
      log.read(input);
      read.doubts = log.finish(read.timeline);
      read.reruns = log.reruns();
      read.non_finite_evaluation = log.non_finite_evaluation();
      rows.flush();
    }
    return read;
  }
};

MetricCollector::MetricCollector(const MetricOptions& options) : state_(std::make_unique<State>()) {
  state_->options = options;
}
MetricCollector::MetricCollector(MetricCollector&&) noexcept = default;
MetricCollector::~MetricCollector() = default;

void MetricCollector::feed(int host, const std::string& file, std::string_view bytes) {
  if (bytes.empty()) return;
  State& state = *state_;
  state.start();
  auto log = state.live.find({host, file});
  if (log == state.live.end()) {
    const FoundFile found{.name = file, .host = host};
    log = state.live
              .try_emplace({host, file}, *state.catalogue, *state.recorder, *state.batch, *state.guesses, found, host)
              .first;
  }
  log->second.feed(bytes);
  state.batch->flush();
  state.logs_have_steps = state.logs_have_steps || state.recorder->progress().steps;
}

StepProgress MetricCollector::progress() const {
  if (!state_->recorder) return {};
  const StepProgress known = state_->recorder->progress();
  return known.step_lines == 0 && state_->guesses->are_wanted() ? state_->guesses->progress() : known;
}

std::vector<FoundFile> MetricCollector::read_folder(const fs::path& folder, const std::string& cited_as,
                                                    std::optional<int> host, const FileSelection& filter,
                                                    const OwnFiles& own, std::vector<FoundFile>* programs) {
  std::vector<FoundFile> dumps;
  auto files = walk_folder(folder, filter, cited_as, &state_->includes, &dumps).keeping(state_->result.doubts);
  own.keep(dumps, cited_as, host);
  if (programs != nullptr) std::ranges::move(dumps, std::back_inserter(*programs));
  own.keep(files, cited_as, host);
  for (FoundFile& file : files) {
    if (host) file.host = host;
    file.role = FileRole::output;
  }
  read_files(files);
  return files;
}

void MetricCollector::read_files(std::span<const FoundFile> files) {
  std::vector<const FoundFile*> single;
  std::vector<const FoundFile*> events;
  for (const FoundFile& file : files) {
    if (file.role == FileRole::record && !file.named) continue;
    (contains(file.path.filename().native(), "tfevents") ? events : single).push_back(&file);
  }
  if (single.empty() && events.empty()) return;
  State& state = *state_;
  state.start();
  const auto groups = group_event_files(events);
  std::vector<FileResult> results(groups.size() + single.size());
  // One host's files are read in turn, since each is compared with those before it.
  const auto hosts = group_by_host(single);
  const auto evaluations = evaluation_signs(single, state.logs_have_steps);
  std::vector<size_t> starts = {groups.size()};
  starts.reserve(hosts.size() + 1);
  for (const auto& host : hosts) starts.push_back(starts.back() + host.size());
  parallel_for(groups.size() + hosts.size(), [&](size_t task) {
    if (task < groups.size()) {
      results[task].doubts =
          read_event_files(groups[task], nullptr, state.files_read + task, *state.catalogue, *state.recorder);
      return;
    }
    size_t index = starts[task - groups.size()];
    for (const FoundFile* file : hosts[task - groups.size()]) {
      results[index] = state.read_one(*file, state.files_read + index, evaluations.at(file));
      ++index;
    }
  });
  state.files_read += results.size();
  for (FileResult& read : results) {
    state.add_doubts(std::move(read.doubts));
    std::ranges::move(read.warnings, std::back_inserter(state.result.warnings));
    state.reruns.add(read.reruns);
    if (!state.non_finite_evaluation) state.non_finite_evaluation = std::move(read.non_finite_evaluation);
    std::ranges::move(read.timeline.processes, std::back_inserter(state.timeline.processes));
    if (!read.timeline.overflow.empty()) state.timeline.overflow = read.timeline.overflow;
    if (read.report) state.result.test_reports.push_back(std::move(*read.report));
  }
}

Measurements MetricCollector::finish(std::vector<HostLoss>* host_losses) {
  State& state = *state_;
  Measurements& result = state.result;
  for (auto& [key, log] : state.live) {
    state.add_doubts(log.finish(state.timeline));
    state.reruns.add(log.reruns());
    if (!state.non_finite_evaluation) state.non_finite_evaluation = log.non_finite_evaluation();
  }
  result.checkpoints = checkpoints_in(state.timeline);
  if (!state.timeline.processes.empty()) result.timeline = std::make_shared<Timeline>(std::move(state.timeline));
  for (const auto& [glob, matched] : state.includes) {
    if (!matched) {
      result.doubts.push_back(
          {DoubtKind::unmatched_include,
           printable_line(fmt::format("`collect.include` has \"{}\", which matches no file", glob))});
    }
  }
  if (result.warnings.size() > kMostWarnings) {
    const size_t more = result.warnings.size() - kMostWarnings;
    result.warnings.resize(kMostWarnings);
    result.warnings.push_back(fmt::format("and {} more about the files", more));
  }
  if (state.recorder) {
    state.batch->flush();
    Tracks& tracks = state.recorder->close();
    assemble_measurements(tracks, state.options, result);
    if (host_losses != nullptr) *host_losses = host_losses_in(tracks);
    // Where it is at work, the generic reader sees to that.
    const bool has_known_loss = std::ranges::count(result.metrics, "loss", &Metric::name) > 0;
    if (has_known_loss && !result.non_finite_loss) result.non_finite_loss = state.non_finite_evaluation;
    state.guesses->add_to(result, host_losses);
  }
  fold_bazel_attempts(result.test_reports);
  state.reruns.mark_flaky(result.test_reports, result.warnings);
  for (Metric& count : count_tests(result.test_reports)) {
    if (std::ranges::find(result.metrics, count.name, &Metric::name) == result.metrics.end())
      result.metrics.push_back(std::move(count));
  }
  result.doubts = first_of_alike(std::move(result.doubts));
  for (std::string& warning : result.warnings) warning = printable_line(warning, 1000);
  return std::move(result);
}

Measurements measure_paths(std::span<const std::string> paths, const MetricOptions& options,
                           std::vector<HostLoss>* host_losses, const FileSelection& selection) {
  Doubts doubts;
  MetricOptions wanted = options;
  wanted.keep_host_losses = host_losses != nullptr;
  MetricCollector collector(wanted);
  collector.read_files(find_files(paths, selection).keeping(doubts));
  Measurements result = collector.finish(host_losses);
  std::ranges::move(doubts, std::back_inserter(result.doubts));
  return result;
}

}  // namespace shakedown::evidence
