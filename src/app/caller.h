// Whoever asks: where their state is, and how they are told things on the way.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "base/files.h"

namespace shakedown::app {

struct Caller {
  std::optional<std::string> home_flag;
  std::function<void(std::string_view)> warn;
  std::function<void(std::string_view)> tell;  // of a slow step

  // --home, SHAKEDOWN_HOME, or .shakedown beside the suite (without one: in the current folder).
  fs::path home(const fs::path& suite_folder = ".") const;
};

}  // namespace shakedown::app
