#include "engine/arrivals.h"

#include <fmt/core.h>

#include <chrono>

#include "evidence/log/scanner.h"

namespace shakedown::engine {
namespace {

fs::path arrivals_file(const fs::path& folder, int host) { return folder / fmt::format("host-{}.arrivals.json", host); }

}  // namespace

void Arrivals::count(std::string_view bytes) { lines_ += static_cast<int64_t>(evidence::count_newlines(bytes)); }

void Arrivals::looked(Time now) {
  if (!first_look_) first_look_ = now;
  const int64_t ms = (now - *first_look_).count();
  // To within 2%, which keeps the list short.
  if (lines_ > last_look_.lines && (times_.empty() || ms - times_.back().ms >= ms / 50)) {
    if (times_.empty() || times_.back().ms < last_look_.ms) times_.push_back(last_look_);
    times_.push_back({lines_, ms});
  }
  last_look_ = {lines_, ms};
}

void Arrivals::write(const fs::path& folder, int host, Time started) const {
  using namespace std::chrono_literals;
  if (times_.empty() || *first_look_ > started + 2s) return;
  protocol::HostResult notes{.started_ms = first_look_->time_since_epoch().count(), .line_times = times_};
  notes.line_times.push_back(last_look_);
  write_file(arrivals_file(folder, host), protocol::encode(notes));
}

std::optional<protocol::HostResult> Arrivals::read(const fs::path& folder, int host) {
  protocol::HostResult notes;
  if (!protocol::decode(read_file_if_exists(arrivals_file(folder, host)).value_or(""), notes)) return std::nullopt;
  return notes;
}

}  // namespace shakedown::engine
