#include "engine/disruption/watch.h"

#include <algorithm>

namespace shakedown::engine {

using protocol::Mark;

std::optional<int64_t> HostSigns::line_of(int number, Mark::Kind kind) const {
  const auto found = marks.find({number, kind});
  return found == marks.end() ? std::nullopt : std::optional(found->second);
}

int64_t last_line_before(const Interruption& interruption, const Signs& signs, int host) {
  for (const Mark::Kind kind : {Mark::Kind::restarted, Mark::Kind::signalled}) {
    if (const auto line = signs[host].line_of(interruption.number, kind)) return *line;
  }
  return host < std::ssize(interruption.lines) ? interruption.lines[host] : 0;
}

InterruptionWatch::InterruptionWatch(const backend::Launch& launch) : launch_(launch) {
  const std::vector<Interrupt>& planned = launch.job.work.interrupts;
  if (planned.empty()) return;
  std::vector<std::vector<std::string>> awaited(planned.size());
  for (size_t i = 0; i < planned.size(); ++i) {
    if (!planned[i].at_log.empty()) awaited[i] = {planned[i].at_log};
  }
  const evidence::LineSearch& search = search_.emplace(awaited);
  signs_.resize(static_cast<size_t>(launch.job.where.total_hosts()));
  scanners_.reserve(signs_.size());
  for (HostSigns& host : signs_) {
    scanners_.push_back(search.scanner(
        [&host](size_t entry, const evidence::Line& line) { host.awaited[static_cast<int>(entry) + 1] = line.number; },
        [&host](const evidence::Line& line) {
          const auto mark = protocol::read_mark(line.whole);
          if (!mark) return;
          host.marks.try_emplace({mark->number, mark->kind}, line.number);
          if (mark->kind == Mark::Kind::stopped) host.last_stop = Time(Duration(mark->time_ms));
        }));
  }
}

void InterruptionWatch::look_for_ends() {
  for (int host = 0; host < std::ssize(signs_); ++host) {
    const fs::path result = launch_.folder / protocol::result_name(host);
    if (std::error_code missing; !signs_[host].ended_well && fs::is_regular_file(result, missing))
      signs_[host].ended_well = protocol::ended_well(read_file_if_exists(result).value_or(""));
  }
}

// A workload that restarts its own processes may fail to, so there the outage ends as soon as they are gone.
bool InterruptionWatch::is_in_an_outage(const HostSigns& host, int64_t line) const {
  const std::vector<Interrupt>& planned = launch_.job.work.interrupts;
  return std::ranges::any_of(host.marks, [&](const auto& mark) {
    const auto& [number, kind] = mark.first;
    if ((kind != Mark::Kind::holding && kind != Mark::Kind::signalled) || number > std::ssize(planned)) return false;
    const Mark::Kind last = planned[number - 1].process.empty() ? Mark::Kind::restarted : Mark::Kind::stopped;
    return line >= mark.second && line <= host.line_of(number, last).value_or(line);
  });
}

std::string_view InterruptionWatch::feed(int host, std::string_view bytes) {
  if (signs_.empty()) return bytes;
  HostSigns& signs = signs_[host];
  int64_t line = signs.lines + 1;
  scanners_[host].feed(bytes);
  signs.lines += static_cast<int64_t>(evidence::count_newlines(bytes));
  if (signs.marks.empty() || launch_.job.work.recovery != Recovery::in_place) return bytes;
  kept_.clear();
  for (; !bytes.empty(); ++line) {
    const std::string_view text = bytes.substr(0, std::min(bytes.find('\n'), bytes.size() - 1) + 1);
    kept_ += !is_in_an_outage(signs, line) ? text : text.ends_with('\n') ? "\n" : "";
    bytes.remove_prefix(text.size());
  }
  return kept_;
}

}  // namespace shakedown::engine
