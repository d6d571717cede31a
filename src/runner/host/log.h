// A host's log: the workload's output with its secrets masked, and when each part of it arrived.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "protocol/attempt.h"
#include "protocol/masker.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

class Log {
 public:
  explicit Log(const std::string& path);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  void write(std::string_view bytes);
  // Starts a new line first, if the last is unfinished.
  void write_line(std::string_view text);
  // From now on it gets all that is written.
  void show_to(std::function<void(std::string_view)> reader) { reader_ = std::move(reader); }
  // Times count from here, and earlier ones are forgotten.
  void start_clock();
  const std::vector<LineTime>& line_times() const { return times_; }
  int64_t lines() const { return lines_ + (inside_line_ ? 1 : 0); }
  // Why some of the output is lost; empty if none is.
  const std::string& error() const { return error_; }

 private:
  std::string path_;
  int fd_;
  int64_t lines_ = 0;
  bool inside_line_ = false;
  int64_t start_ms_ = 0;
  std::vector<LineTime> times_;
  std::string error_;
  std::function<void(std::string_view)> reader_;
};

// One process's output on its way to the log. With a prefix it arrives in whole lines, so that ranks do not mix.
class LogStream {
 public:
  LogStream(int pipe, Masker masker, std::string prefix);
  LogStream(LogStream&& other) noexcept;
  ~LogStream();

  // -1 once it has ended.
  int pipe() const { return pipe_; }
  // Returns false if there was nothing to read.
  bool pump(Log& log);
  // Takes what is in the pipe now.
  void drain(Log& log);
  // Takes what is left in the pipe, and what was held back.
  void finish(Log& log);

 private:
  void pass_on(std::string_view bytes, Log& log);

  int pipe_;
  Masker masker_;
  std::string prefix_;
  std::string line_;
};

}  // namespace shakedown::runner
