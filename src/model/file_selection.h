// Which of a job's files count.
#pragma once

#include <string>
#include <vector>

namespace shakedown {

// Globs, relative to the output and shared folders. A glob that matches a folder matches all in it.
struct FileSelection {
  std::vector<std::string> include;  // empty: everything
  std::vector<std::string> exclude;
};

}  // namespace shakedown
