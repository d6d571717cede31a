// Where in the JAX program an instruction comes from.
#pragma once

#include <cstdint>
#include <string>

namespace shakedown {

struct HloSource {
  std::string scope;
  std::string file;
  int64_t line = 0;
  std::string function;
};

}  // namespace shakedown
