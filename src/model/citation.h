// Where a fact was read.
#pragma once

#include <cstdint>
#include <string>

namespace shakedown {

struct Citation {
  std::string file;
  int64_t line = 0;  // from 1; 0 where the file has no lines
  std::string text;

  bool operator==(const Citation&) const = default;
};

}  // namespace shakedown
