#include "engine/disruption/lives.h"

#include <algorithm>
#include <deque>
#include <functional>
#include <limits>
#include <string>

#include "engine/earlier_attempts.h"
#include "engine/job_metrics.h"
#include "engine/metric_options.h"
#include "evidence/log/input.h"
#include "model/records.h"

namespace shakedown::engine {
namespace {

constexpr int64_t kEndOfLog = std::numeric_limits<int64_t>::max();

// A line may come in several pieces.
void for_each_line_piece(const fs::path& log, const std::function<void(int64_t line, std::string_view piece)>& take) {
  evidence::Input input(log);
  int64_t line = 1;
  for (std::string_view bytes = input.next(); !bytes.empty(); bytes = input.next()) {
    while (!bytes.empty()) {
      const std::string_view piece = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
      take(line, piece);
      line += piece.ends_with('\n') ? 1 : 0;
      bytes.remove_prefix(piece.size());
    }
  }
}

// The lines, in order, at which a process restores a checkpoint, or its steps go back or leap ahead.
std::vector<int64_t> breaks_in_log(const JobSpec& job, const fs::path& log, int host) {
  evidence::MetricCollector probe(metric_options(job));
  std::vector<int64_t> breaks;
  std::optional<int64_t> last;
  int64_t stride = 0;
  for_each_line_piece(log, [&](int64_t line, std::string_view piece) {
    probe.feed(host, log.filename(), piece);
    const auto steps = probe.progress().steps;
    if (!steps || steps == last) return;
    const bool is_break = last && (*steps < *last || (stride > 0 && *steps > *last + 2 * stride));
    if (is_break) breaks.push_back(line);
    if (last && !is_break) stride = *steps - *last;
    last = steps;
  });
  for (const CheckpointEvent& event : probe.finish().checkpoints) {
    if (event.kind == CheckpointEvent::Kind::restore) breaks.push_back(event.citation.line);
  }
  std::ranges::sort(breaks);
  return breaks;
}

// For each of these interruptions, the last line of the life that it ended. Where the runner did not start the script
// again, the job may log a few more steps before it notices, and only the log itself shows where it went back.
std::vector<int64_t> ends_of_lives(const JobSpec& job, const Interruptions& cuts, const Signs& signs,
                                   const fs::path& log, int host) {
  std::vector<int64_t> ends;
  ends.reserve(cuts.size() + 1);
  for (const Interruption& cut : cuts) ends.push_back(last_line_before(cut, signs, host));
  ends.push_back(kEndOfLog);
  std::optional<std::vector<int64_t>> breaks;
  for (size_t i = 0; i < cuts.size(); ++i) {
    if (signs[host].line_of(cuts[i].number, protocol::Mark::Kind::restarted)) continue;
    if (!breaks) breaks = breaks_in_log(job, log, host);
    const auto next = std::ranges::upper_bound(*breaks, ends[i]);
    if (next != breaks->end() && *next <= ends[i + 1]) ends[i] = *next - 1;
  }
  return ends;
}

void add_life(JobMetrics& metrics, Lives& lives) {
  std::vector<Measurements> of_roles = metrics.finish_roles();
  for (size_t role = 0; role < of_roles.size(); ++role) lives.of_roles[role].push_back(std::move(of_roles[role]));
}

// From the logs alone, since a file does not say in which life it was written.
void add_lives_in_place(const backend::Launch& launch, int attempt, const Interruptions& cuts, Lives& lives) {
  constexpr size_t kFeedBytes = 1 << 18;
  const fs::path folder = attempt_folder(launch.folder.parent_path(), attempt);
  const Signs signs = signs_of_attempt(launch, folder);
  std::deque<JobMetrics> collectors;
  while (collectors.size() <= cuts.size()) collectors.emplace_back(launch.job, metric_options(launch.job));
  for (int host = 0; host < launch.job.where.total_hosts(); ++host) {
    const fs::path log = folder / protocol::log_name(host);
    const std::string cited_as = cited_folder(launch, attempt) / log.filename();
    const std::vector<int64_t> ends = ends_of_lives(launch.job, cuts, signs, log, host);
    size_t life = 0;
    std::string held;
    for_each_line_piece(log, [&](int64_t line, std::string_view piece) {
      if (line > ends[life] || held.size() > kFeedBytes)
        collectors[life].of(host).feed(host, cited_as, std::exchange(held, ""));
      // Blank lines, so that the rest keep their numbers.
      for (; line > ends[life]; ++life) held.assign(static_cast<size_t>(line - 1), '\n');
      held += piece;
    });
    collectors[life].of(host).feed(host, cited_as, held);
  }
  for (JobMetrics& collector : collectors) add_life(collector, lives);
}

}  // namespace

Signs signs_of_attempt(const backend::Launch& launch, const fs::path& folder) {
  InterruptionWatch watch(launch);
  for (int host = 0; host < launch.job.where.total_hosts(); ++host) {
    evidence::Input input(folder / protocol::log_name(host));
    for (std::string_view bytes = input.next(); !bytes.empty(); bytes = input.next()) watch.feed(host, bytes);
  }
  return watch.signs();
}

Lives read_lives(const backend::Launch& launch, const Interruptions& interruptions) {
  Lives lives;
  lives.of_roles.resize(std::max<size_t>(1, launch.job.roles.size()));
  for (int attempt = 1; attempt <= launch.attempt; ++attempt) {
    Interruptions landed = interruptions;
    std::erase_if(landed, [&](const Interruption& each) { return each.attempt != attempt || !each.landed; });
    for (size_t i = 1; i <= landed.size(); ++i) lives.after.push_back(lives.of_roles[0].size() + i);
    if (landed.empty() || launch.job.work.recovery == Recovery::new_attempt) {
      JobMetrics metrics = read_attempt(launch, attempt);
      add_life(metrics, lives);
    } else {
      add_lives_in_place(launch, attempt, landed, lives);
    }
  }
  return lives;
}

}  // namespace shakedown::engine
