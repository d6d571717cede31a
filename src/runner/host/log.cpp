#include "runner/host/log.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "protocol/posix.h"

namespace shakedown::runner {
namespace {

constexpr size_t kChunk = 65536;
// Beyond what the metrics reader takes, so that a line which is broken here is a doubt there.
constexpr size_t kLongestRankLine = size_t{17} << 20;

}  // namespace

Log::Log(const std::string& path)
    : path_(path),
      fd_(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)),
      start_ms_(steady_clock_ms()) {
  if (fd_ < 0) error_ = errno_message("write " + path_);
}

Log::~Log() { close(fd_); }

void Log::start_clock() {
  start_ms_ = steady_clock_ms();
  times_.clear();
}

void Log::write(std::string_view bytes) {
  if (bytes.empty() || !error_.empty()) return;
  if (!write_bytes(fd_, bytes)) error_ = errno_message("write " + path_);
  // To within 5 ms or 0.5%, which keeps a month's list under 3,000 entries.
  const int64_t elapsed = steady_clock_ms() - start_ms_;
  if (times_.empty() || elapsed - times_.back().ms >= std::max<int64_t>(5, elapsed / 200))
    times_.push_back({lines_, elapsed});
  lines_ += std::ranges::count(bytes, '\n');
  inside_line_ = !bytes.ends_with('\n');
  if (reader_) reader_(bytes);
}

void Log::write_line(std::string_view text) { write(std::string(inside_line_ ? "\n" : "").append(text).append("\n")); }

LogStream::LogStream(int pipe, Masker masker, std::string prefix)
    : pipe_(pipe), masker_(std::move(masker)), prefix_(std::move(prefix)) {}

LogStream::LogStream(LogStream&& other) noexcept
    : pipe_(std::exchange(other.pipe_, -1)),
      masker_(std::move(other.masker_)),
      prefix_(std::move(other.prefix_)),
      line_(std::move(other.line_)) {}

LogStream::~LogStream() {
  if (pipe_ >= 0) close(pipe_);
}

bool LogStream::pump(Log& log) {
  if (pipe_ < 0) return false;
  std::array<char, kChunk> buffer;
  const ssize_t count = read(pipe_, buffer.data(), buffer.size());
  if (count == 0) close(std::exchange(pipe_, -1));
  if (count <= 0) return false;
  const std::string_view bytes(buffer.data(), count);
  if (masker_.empty()) {
    pass_on(bytes, log);
  } else {
    pass_on(masker_.feed(bytes), log);
  }
  return true;
}

void LogStream::drain(Log& log) {
  // A pipe holds 1 MiB at most. More would come from a writer that is not the runner's to end.
  for (int chunk = 0; chunk < 32 && pump(log);) ++chunk;
}

void LogStream::finish(Log& log) {
  drain(log);
  pass_on(masker_.finish(), log);
  if (!line_.empty()) pass_on("\n", log);
}

void LogStream::pass_on(std::string_view bytes, Log& log) {
  if (prefix_.empty()) return log.write(bytes);
  std::string lines;
  while (!bytes.empty()) {
    const size_t end = std::min(bytes.find('\n'), bytes.size() - 1) + 1;
    line_ += bytes.substr(0, end);
    bytes.remove_prefix(end);
    if (line_.size() >= kLongestRankLine && !line_.ends_with('\n')) line_ += '\n';
    if (line_.ends_with('\n')) lines.append(prefix_).append(std::exchange(line_, ""));
  }
  log.write(lines);
}

}  // namespace shakedown::runner
