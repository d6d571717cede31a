// Failures that back ends report in the same way.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "base/error.h"
#include "base/loop.h"
#include "base/text.h"
#include "model/failure.h"

namespace shakedown::backend {

// One whose evidence is a text that stands in no file.
inline Failure failure_here(Cause cause, std::string hint, std::string text, std::optional<int> host = {}) {
  return {.cause = cause, .host = host, .hint = std::move(hint), .evidence = {{"", 0, std::move(text)}}};
}

inline Citation last_line_of(std::string file, std::string_view text) {
  const auto lines = split_lines(text);
  return {std::move(file), std::ssize(lines), std::string(lines.empty() ? "" : lines.back())};
}

inline Failure not_made_ready(std::string error) {
  return failure_here(Cause::storage, "The job's stack or folder could not be made ready.", std::move(error));
}

// For work on an attempt's files, which anyone may have deleted or replaced. Returns why they are out of reach, or
// nothing. The engine fails such an attempt, so a back end need only carry on to its end.
inline std::string try_attempt_files(const Callback& work) {
  try {
    work();
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

// As Loop::offload, but `then` gets the text of what `work` threw, or none.
inline void offload_guarded(Loop& loop, Callback work, std::function<void(const std::string& error)> then) {
  const auto guarded = [work = std::move(work)]() -> std::string {
    try {
      work();
      return "";
    } catch (const std::runtime_error& error) {
      return error.what();
    }
  };
  offload_result(loop, guarded, std::move(then));
}

}  // namespace shakedown::backend
