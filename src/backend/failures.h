// Failures that back ends report in the same way.
#pragma once

#include <optional>
#include <string>

#include "model/failure.h"

namespace shakedown::backend {

// One whose evidence is a text that stands in no file.
inline Failure failure_here(Cause cause, std::string hint, std::string text, std::optional<int> host = {}) {
  return {.cause = cause, .host = host, .hint = std::move(hint), .evidence = {{"", 0, std::move(text)}}};
}

inline Failure not_made_ready(std::string error) {
  return failure_here(Cause::storage, "The job's stack or folder could not be made ready.", std::move(error));
}

}  // namespace shakedown::backend
