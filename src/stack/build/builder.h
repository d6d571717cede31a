// What the steps of one stack's build share: its folders, its log, and how a step fails.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/process.h"
#include "stack/build/prepare.h"

namespace shakedown::stack {

// Ends a build from any depth. It does not leave this library: prepare() returns the failure as a value.
class BuildError : public std::runtime_error {
 public:
  explicit BuildError(BuildFailure failure) : std::runtime_error(failure.text), failure_(std::move(failure)) {}
  const BuildFailure& failure() const { return failure_; }

 private:
  BuildFailure failure_;
};

// The cause and the reason in what a failed program wrote. `line` counts from the start of `output`.
BuildFailure classify_build_output(std::string_view output);

class Builder {
 public:
  Builder(std::string stack, fs::path source, const PrepareOptions& options);

  const std::string& stack() const { return stack_; }
  const fs::path& source() const { return source_; }
  const PrepareOptions& options() const { return options_; }
  // A folder of the cache, made if it is missing.
  fs::path cached(const fs::path& below) const;
  // The same, for one that builds share: `gc` spares it while this builder lives, and counts its age from now.
  fs::path shared_downloads(const std::string& name);
  // Keeps a lock for as long as this builder lives.
  void hold(Fd lock) { held_.push_back(std::move(lock)); }
  // A new folder, which goes with the builder.
  fs::path scratch();
  // Waits for an exclusive lock, unless the build is cancelled.
  Fd wait_for(const fs::path& lock) const;

  // What `find` gave when any stack of this run first asked the question. No two processes find one answer at once.
  std::string once_a_run(const std::string& question, const std::function<std::string()>& find) const;

  // Remembers the credentials in the text's URLs, for with_credentials() and to mask them.
  void learn_credentials(const std::string& text);
  // The URL as it is sent: with the credentials that the stack gave for it, and ${VARIABLES} expanded.
  std::string with_credentials(const std::string& url);
  // Keeps this text, and each line of it, out of the log and of all messages.
  void hide(std::string_view secret);
  std::string masked(std::string_view text) const;

  // Logs the program and its output.
  ProgramResult attempt(const Program& program, std::string input = "");
  // The same, but fails the build unless the program succeeds. `purpose` completes "could not ...".
  std::string run(std::string_view purpose, const Program& program, std::string input = "");
  // Fails with the reason that the last program gave. `usual_cause` stands in where it shows no other.
  [[noreturn]] void fail_with(std::string_view purpose, const ProgramResult& result,
                              Cause usual_cause = Cause::build_failure);
  [[noreturn]] void fail(Cause cause, std::string_view text, std::string hint);
  [[noreturn]] void fail(std::string_view text, std::string hint) { fail(Cause::build_failure, text, std::move(hint)); }

  void announce(const std::string& step) const;
  void warn(std::string_view text);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void log(std::string_view text);
  void stop_if_cancelled() const;

  std::string stack_;
  fs::path source_;
  PrepareOptions options_;
  std::unique_ptr<TempFolder> scratch_;
  Fd scratch_lock_;
  std::vector<Fd> held_;
  fs::path log_;
  int64_t log_lines_ = 0;
  int64_t last_output_line_ = 0;
  std::vector<std::string> urls_;
  std::vector<std::string> secrets_;
  std::vector<std::string> warnings_;
};

// Safe as part of a file's name.
std::string file_name_for(std::string_view name);
// Records that something in the cache is complete, or was used just now.
void touch(const fs::path& file);

}  // namespace shakedown::stack
