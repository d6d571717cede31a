// What a folder held before `run` started, so that those files are not taken for the job's evidence. A file is compared
// only with itself, never with a clock.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <map>
#include <string>
#include <utility>

#include "protocol/attempt.h"
#include "protocol/masker.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

class Inventory {
 public:
  Inventory() = default;
  // Returns once a further write would give any of the files another time.
  explicit Inventory(std::string folder);

  // The files that are as they were, or have only grown. The sizes are those after masking.
  EarlierFiles still_there(const Masker& masker) const;

 private:
  struct Entry {
    struct stat status{};
    size_t digest = 0;
  };

  std::string folder_;
  std::map<std::string, Entry> by_name_;
  std::map<std::pair<dev_t, ino_t>, Entry> by_inode_;
};

}  // namespace shakedown::runner
