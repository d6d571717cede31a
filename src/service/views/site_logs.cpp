#include "service/views/site_logs.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/json.h"
#include "protocol/attempt.h"
#include "service/views/job_files.h"
#include "service/views/log_file.h"

namespace shakedown::service::views {
namespace {

constexpr int kMostQuietHosts = 8;
constexpr size_t kQuietLogBytes = size_t{8} << 10;
constexpr size_t kLeastLogBytes = size_t{1} << 10;

struct Excerpt {
  std::set<int64_t> lines;
  size_t window_bytes = kLeastLogBytes;
};

// By their paths.
class Excerpts {
 public:
  explicit Excerpts(const JobRecord& job) : last_(static_cast<int>(job.attempts.size())) {
    for (const AttemptRecord& attempt : job.attempts) {
      const auto& failure = attempt.number == last_ && job.failure ? job.failure : attempt.failure;
      for (int host = 0; host < job.spec.where.total_hosts(); ++host) {
        const bool telling = failure && (failure->host ? failure->host == host : host < kMostQuietHosts);
        add(attempt.number, {protocol::log_name(host), telling ? 1 : 0},
            telling                  ? LogFile::kWindowBytes
            : host < kMostQuietHosts ? kQuietLogBytes
                                     : kLeastLogBytes);
      }
      add(attempt.number, attempt.failure);
    }
    add(last_, job.failure);
    for (const Citation& line : job.new_lines) add(last_, line, LogFile::kWindowBytes);
    for (const Doubt& doubt : job.doubts) add(last_, citation_of(doubt), kQuietLogBytes);
    for (const MetricRecord& each : job.metrics) {
      if (each.metric.source.line > 0) add(last_, each.metric.source, kQuietLogBytes);
    }
  }

  std::map<std::string, Excerpt> all;

 private:
  void add(int attempt, const Citation& citation, size_t window_bytes) {
    if (citation.file.empty()) return;
    Excerpt& excerpt = all[(attempt_folder("", attempt) / citation.file).lexically_normal()];
    excerpt.window_bytes = std::max(excerpt.window_bytes, window_bytes);
    if (citation.line > 0) excerpt.lines.insert(citation.line);
  }

  void add(int attempt, const std::optional<Failure>& failure) {
    if (!failure) return;
    for (const Citation& citation : failure->evidence) add(attempt, citation, LogFile::kWindowBytes);
  }

  int last_;
};

Json windows_of(const LogFile& log, const std::set<int64_t>& lines) {
  Json windows = Json::array();
  LogPlace place{0, 1};
  uint64_t covered = 0;
  LogWindow window;
  for (const int64_t line : lines) {
    place = log.find_line(line, place);
    if (place.offset < covered || window.at_end) continue;
    window = log.around(place);
    // Lines so long or so many that the window ends before the one that it is for.
    if (window.next.offset <= place.offset && !window.at_end) window = log.from(place);
    covered = window.next.offset;
    windows.push_back(log.json(window));
  }
  if (window.at_end) return windows;
  const LogWindow tail = log.tail();
  windows.push_back(log.json(tail.start.offset < covered ? log.from(window.next) : tail));
  return windows;
}

}  // namespace

void excerpt_logs(const fs::path& home, const JobRecord& job,
                  const std::function<void(const std::string&, const Json&)>& put) {
  std::error_code ignored;
  const bool has_files = fs::exists(job.folder, ignored);
  for (const auto& [path, excerpt] : Excerpts(job).all) {
    const LogFile log(open_file_or_build_log(home, job, path), excerpt.window_bytes);
    if (!log.exists() && !has_files) continue;
    // A log may have stray zeros; any other such file is of no use as text.
    const bool is_shown = log.is_text() || path.ends_with(".log");
    put(fmt::format("jobs/{}/log?path={}", job.id, path),
        is_shown ? windows_of(log, excerpt.lines) : Json::array({log.json({})}));
  }
}

}  // namespace shakedown::service::views
