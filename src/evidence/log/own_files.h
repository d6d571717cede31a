// Leaves out what a job's folders held before its `run` started: what `setup` or an earlier attempt put there.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/files.h"
#include "evidence/log/discovery.h"
#include "protocol/attempt.h"

namespace shakedown::evidence {

class OwnFiles {
 public:
  OwnFiles() = default;
  // `results` has one for each host of the attempt in `folder`.
  OwnFiles(const fs::path& folder, std::span<const std::optional<protocol::HostResult>> results);
  // Reads the results itself.
  static OwnFiles of_attempt(const fs::path& folder);

  // `files` are of a host's output folder, or with no host of the shared one, and their names start with `cited_as`.
  // Drops those that are all from before, and sets the `start` of those that were appended to.
  void keep(std::vector<FoundFile>& files, const std::string& cited_as, std::optional<int> host) const;

 private:
  std::map<std::optional<int>, protocol::EarlierFiles> earlier_;
};

}  // namespace shakedown::evidence
