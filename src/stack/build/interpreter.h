// Finds a Python of the version that a stack asks for, or fetches one.
#pragma once

#include <string>

#include "stack/build/builder.h"

namespace shakedown::stack {

struct Interpreter {
  fs::path program;
  std::string version;  // "3.12.1"
  fs::path pip_wheel;   // the one that it brings; empty if none

  // "3.12".
  std::string minor_version() const { return version.substr(0, version.rfind('.')); }
};

// `wanted` is "3.12" or "3.12.1"; empty takes the first Python on PATH.
Interpreter obtain_interpreter(Builder& builder, const std::string& wanted);

// Of the Python in a conda environment.
Interpreter interpreter_in(Builder& builder, const fs::path& prefix);

// micromamba with these arguments, keeping its downloads in the cache.
Program micromamba(Builder& builder, std::vector<std::string> arguments);

}  // namespace shakedown::stack
