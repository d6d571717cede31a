#include "evidence/clues/traceback_scan.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/text.h"

namespace shakedown::evidence {
namespace {

constexpr std::string_view kTracebackHeader = "Traceback (most recent call last)";
// By threading, _thread, asyncio and concurrent.futures; then by the servers of socketserver and uvicorn.
constexpr auto kTaskEndings =
    std::to_array<std::string_view>({"Exception in thread ", "in thread started by", "exception was never retrieved",
                                     "exception calling callback for"});
constexpr auto kRequestEndings =
    std::to_array<std::string_view>({"during processing of request from", "Exception in ASGI application"});
// As a shell reports the end of a process that it started. "Killed" may be the script's own doing.
constexpr auto kCrashes = std::to_array<std::string_view>(
    {" Segmentation fault", " Aborted", " Bus error", " Illegal instruction", " Floating point exception"});
constexpr int64_t kMostLinesToTheTraceback = 10;
constexpr size_t kMostTracedProcesses = 256;
constexpr ptrdiff_t kMostSeenOfASort = 50;
constexpr size_t kMostSeenBytes = 500;

const LiteralFilter& traceback_filter() {
  static const LiteralFilter filter = [] {
    std::vector<std::string> literals = {std::string(kTracebackHeader)};
    literals.insert(literals.end(), kTaskEndings.begin(), kTaskEndings.end());
    literals.insert(literals.end(), kRequestEndings.begin(), kRequestEndings.end());
    literals.insert(literals.end(), kCrashes.begin(), kCrashes.end());
    return LiteralFilter(std::move(literals), {});
  }();
  return filter;
}

bool holds_one_of(std::string_view text, std::span<const std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
}

bool reports_a_crash(std::string_view line) {
  static const RE2 kStart(R"(^[^+].*: line \d+: +\d+ [A-Z])", RE2::Latin1);
  return holds_one_of(line, kCrashes) && RE2::PartialMatch(line, kStart);
}

// Only the traceback of an exception that nothing caught reaches up to these.
bool is_root_frame(std::string_view line) {
  return (contains(line, "threading.py\"") && line.ends_with("in _bootstrap_inner")) ||
         (contains(line, "/process.py\"") && line.ends_with("in _bootstrap"));
}

}  // namespace

TracebackScan::TracebackScan(std::string file)
    : file_(std::move(file)), scanner_(traceback_filter(), [this](const Line& line) { read(line); }) {}

std::vector<SeenException> TracebackScan::finish() {
  scanner_.finish();
  return std::move(seen_);
}

void TracebackScan::read(const Line& line) {
  if (reports_a_crash(line.text) && std::ranges::count(seen_, true, &SeenException::is_crash) < kMostSeenOfASort)
    seen_.push_back(
        {.where = {file_, line.number, std::string(line.text.substr(0, kMostSeenBytes))}, .is_crash = true});
  const std::string label = std::string(line.prefix.machine).append(line.prefix.process);
  Process& process = processes_[processes_.size() < kMostTracedProcesses || processes_.contains(label) ? label : ""];
  const bool for_a_request = holds_one_of(line.text, kRequestEndings);
  if (for_a_request || holds_one_of(line.text, kTaskEndings)) {
    process.announced = line.number;
    process.for_a_request = for_a_request;
  }
  const TracebackReader::Part part = process.reader.read(line.text, line.number);
  if (part == TracebackReader::Part::start) {
    const int64_t announced = std::exchange(process.announced, 0);
    process.in_background = announced > 0 && line.number <= announced + kMostLinesToTheTraceback;
    process.for_a_request = process.for_a_request && process.in_background;
    // As pytest quotes what a test printed or warned of.
    process.quoted = line.text.starts_with("  Traceback") || line.text.starts_with("E  ");
  } else if (part == TracebackReader::Part::exception && process.reader.has_header()) {
    note(line, process);
  } else if (is_root_frame(line.text)) {
    process.in_background = true;
  }
  const auto wants_more = [&](const auto& other) { return line.number < other.second.reader.wanted_until(); };
  if (std::ranges::any_of(processes_, wants_more)) scanner_.follow(1);
}

void TracebackScan::note(const Line& line, Process& process) {
  const std::string_view exception = process.reader.exception();
  const bool client_left = process.for_a_request &&
                           (exception.starts_with("BrokenPipeError") || exception.starts_with("ConnectionResetError"));
  const bool was_stopped = exception.starts_with("KeyboardInterrupt") || exception.starts_with("SystemExit");
  const bool in_background =
      std::exchange(process.in_background, false) && !process.quoted && !client_left && !was_stopped;
  if (std::ranges::count(seen_, in_background, &SeenException::in_background) < kMostSeenOfASort)
    seen_.push_back({{file_, line.number, std::string(exception.substr(0, kMostSeenBytes))}, in_background});
}

}  // namespace shakedown::evidence
