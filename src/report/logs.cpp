#include "report/logs.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <ranges>

#include "base/escape.h"
#include "base/json.h"
#include "model/fixture_logs.h"
#include "model/roles.h"
#include "protocol/attempt.h"

namespace shakedown::report {

LogPrinter::LogPrinter(const JobRecord& job, HostRange hosts, LogStyle style, Sink sink)
    : job_(job), style_(style), sink_(std::move(sink)) {
  cursors_.reserve(hosts.count);
  for (int host = hosts.first; host < hosts.first + hosts.count; ++host) cursors_.push_back({host});
  names_hosts_ = cursors_.size() > 1;
  if (style_ == LogStyle::json) output_ = fmt::format(R"({{"job":{},"lines":[)", job.id);
}

void LogPrinter::add_fixtures(const std::optional<std::string>& only) {
  if (only) cursors_.clear();
  for (const FixtureSpec& fixture : job_.spec.work.fixtures | std::views::reverse) {
    if (only.value_or(fixture.name) != fixture.name) continue;
    cursors_.insert(cursors_.begin(), {.fixture = fixture.name, .script = "up"});
    cursors_.push_back({.fixture = fixture.name, .script = "down"});
  }
}

void LogPrinter::print_more(int attempt, bool last) {
  if (attempt != attempt_) {
    if (attempt_ != 0 && style_ == LogStyle::text) output_ += fmt::format("--- attempt {} ---\n", attempt);
    attempt_ = attempt;
    for (Cursor& cursor : cursors_) cursor = {cursor.host, cursor.fixture, cursor.script};
  }
  for (Cursor& cursor : cursors_) {
    read_more(cursor);
    if (last && !cursor.unfinished.empty()) add_line(cursor, std::exchange(cursor.unfinished, ""), false);
  }
  sink_(std::exchange(output_, ""));
}

void LogPrinter::read_more(Cursor& cursor) {
  const fs::path path =
      job_.attempt_folder(attempt_) /
      (cursor.fixture.empty() ? protocol::log_name(cursor.host) : fixture_log_name(cursor.fixture, cursor.script));
  if (!fs::exists(path)) return;
  const Fd file = open_file(path, O_RDONLY);
  const int64_t size = lseek(file.get(), 0, SEEK_END);
  lseek(file.get(), cursor.offset, SEEK_SET);
  std::array<char, 65536> buffer;
  for (size_t count = 0; cursor.offset < size && (count = read_some(file.get(), buffer, path.native())) > 0;) {
    cursor.offset += static_cast<int64_t>(count);
    std::string_view bytes(buffer.data(), count);
    if (style_ == LogStyle::raw) {
      sink_(bytes);
      continue;
    }
    for (size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
      add_line(cursor, std::exchange(cursor.unfinished, "").append(bytes.substr(0, end)), true);
    }
    cursor.unfinished += bytes;
    if (cursor.unfinished.size() >= buffer.size()) add_line(cursor, std::exchange(cursor.unfinished, ""), false);
    sink_(std::exchange(output_, ""));
  }
}

void LogPrinter::add_line(Cursor& cursor, std::string_view text, bool whole) {
  const bool of_a_fixture = !cursor.fixture.empty();
  if (style_ == LogStyle::json) {
    Json line = {{"attempt", attempt_}, {"host", cursor.host}, {"line", cursor.line}, {"text", printable(text)}};
    if (of_a_fixture) line.update({{"host", nullptr}, {"fixture", cursor.fixture}, {"script", cursor.script}});
    output_ += std::exchange(any_line_, true) ? "," : "";
    if (!job_.spec.roles.empty() && !of_a_fixture) line["role"] = role_name(job_.spec, cursor.host);
    output_ += dump_json(line);
  } else {
    if (of_a_fixture) output_ += fmt::format("[{} {}] ", cursor.fixture, cursor.script);
    if (names_hosts_ && !of_a_fixture) output_ += fmt::format("[{}] ", host_with_role(job_.spec, cursor.host));
    output_.append(printable(text)).append("\n");
  }
  cursor.line += whole ? 1 : 0;
}

void LogPrinter::finish() {
  if (style_ == LogStyle::json) sink_("]}\n");
}

}  // namespace shakedown::report
