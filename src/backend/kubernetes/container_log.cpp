#include "backend/kubernetes/container_log.h"

#include <fmt/core.h>

#include "backend/failures.h"
#include "base/text.h"
#include "base/url.h"

namespace shakedown::backend::kubernetes {
namespace {

using namespace std::chrono_literals;

// Those of one node compare as times do. The kubelet's own remarks have none.
std::string_view stamp_of(std::string_view line) {
  constexpr size_t kLengthOfDate = 10;
  const std::string_view word = line.substr(0, line.find(' '));
  return word.size() > kLengthOfDate && parse_date(word.substr(0, kLengthOfDate)) ? word : "";
}

}  // namespace

NewLines::NewLines(std::string_view known_end) {
  const auto lines = split_lines(known_end);
  if (!lines.empty()) last_stamp_ = stamp_of(lines.back());
}

void NewLines::start_again() {
  unended_.clear();
  caught_up_ = false;
}

std::string NewLines::take(std::string_view bytes) {
  std::string fresh;
  for (size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    unended_ += bytes.substr(0, end + 1);
    bytes.remove_prefix(end + 1);
    const std::string_view stamp = stamp_of(unended_);
    // Standard output and standard error are stamped apart, so later lines need not have later stamps.
    caught_up_ |= stamp > last_stamp_;
    if (caught_up_ && !stamp.empty()) {
      last_stamp_ = std::max<std::string_view>(stamp, last_stamp_);
      fresh += unended_;
    }
    unended_.clear();
  }
  unended_ += bytes;
  return fresh;
}

ContainerLog::ContainerLog(Site& site, fs::path file, std::string container, Callback changed)
    : site_(site), file_(std::move(file)), container_(std::move(container)), changed_(std::move(changed)) {
  constexpr size_t kLongestLine = size_t{1} << 20;
  loss_ = try_attempt_files([&] { lines_ = NewLines(read_file_end(file_, kLongestLine)); });
}

void ContainerLog::tend(const Pod& pod, Until until) {
  if (whole_) return;
  until_ = until;
  const bool to_the_end = until != Until::further_notice;
  if (const std::string earlier = std::exchange(pod_, pod.name); !earlier.empty() && earlier != pod_) {
    connection_.reset();
    lines_ = NewLines();
    restarts_ = 0;
  }
  if (to_the_end && part_ == Part::as_it_grows) {
    connection_.reset();
    failures_ = 0;
    due_ = {};
  }
  if (connection_ || site_.context.loop.now() < due_) return;
  const auto found = pod.containers.find(container_);
  if (pod.gone || found == pod.containers.end() || !(found->second.running || found->second.exit)) {
    whole_ = to_the_end;
    return;
  }
  const int restarts = found->second.restarts;
  ask(pod, restarts > restarts_ ? Part::previous_run : to_the_end ? Part::rest : Part::as_it_grows, restarts);
}

void ContainerLog::ask(const Pod& pod, Part part, int restarts) {
  std::string path = fmt::format("{}/{}/log?container={}&timestamps=true&follow={}&previous={}", site_.api.path("pods"),
                                 pod.name, container_, part == Part::as_it_grows, part == Part::previous_run);
  if (!lines_.last_stamp().empty()) path += "&sinceTime=" + url_encoded(lines_.last_stamp());
  const auto answered = [this, restarts](const Reply& reply) {
    constexpr int kMostFailures = 10;
    connection_.reset();
    // 400 and 404: the container or its pod has been cleared away.
    const bool settled = reply.ok() || reply.status == 400 || reply.status == 404;
    if (reply.ok() && part_ != Part::as_it_grows) append("\n");
    failures_ = settled ? 0 : failures_ + 1;
    due_ = site_.context.loop.now() + (part_ == Part::as_it_grows ? 1s : settled ? 0s : pause_after(failures_));
    if (part_ == Part::as_it_grows || (!settled && failures_ < kMostFailures)) return;
    if (part_ == Part::previous_run) restarts_ = restarts;
    whole_ = part_ == Part::rest || until_ == Until::exit;
    if (!settled) loss_ = fmt::format("the log of {} in pod {}: {}", container_, pod_, reason_of(reply));
    changed_();
  };
  part_ = part;
  lines_.start_again();
  connection_ = site_.api.sockets().request({.path = path, .patience = part == Part::as_it_grows ? 60s : 15s}, answered,
                                            [this](std::string_view bytes) { append(bytes); });
}

void ContainerLog::append(std::string_view bytes) {
  const std::string fresh = lines_.take(bytes);
  if (!fresh.empty() && loss_.empty()) loss_ = try_attempt_files([&] { append_file(file_, fresh); });
}

}  // namespace shakedown::backend::kubernetes
