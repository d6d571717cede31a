// The user's repository and the checkout of the old commit, and what each file in them is. All of it blocks.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"

namespace shakedown::engine {

// A name is relative to the top of either tree, and empty for the top itself.
class Trees {
 public:
  Trees(const fs::path& current, const fs::path& old, const fs::path& home);

  const fs::path& current() const { return current_; }
  const fs::path& old() const { return old_; }
  // Those that git tracks on either side.
  const std::set<std::string>& files() const { return files_; }
  std::vector<std::string> files_below(const std::string& folder) const;

  // Links are followed. Nothing for a path outside the current tree, or in the old one, which may lie inside it.
  std::optional<std::string> name_of(const fs::path& path) const;
  // Whether a tracked file has other content on the two sides, or is on one only.
  bool differs(const std::string& name) const;
  // Whether something untracked is in a virtual environment, in Shakedown's home or cache, or in a hidden folder.
  bool belongs_to_a_tool(const std::string& name) const;
  bool is_ignored(const std::string& name) const;

 private:
  fs::path current_;
  fs::path old_;
  std::vector<std::string> own_folders_;
  std::set<std::string> files_;
};

// At most `count` bytes of a regular file; empty for anything else.
std::string first_bytes(const fs::path& file, size_t count);

}  // namespace shakedown::engine
