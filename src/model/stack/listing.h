// A stack as a list of packages, from wherever it came, and what differs between two of them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.h"

namespace shakedown {

struct ListedPackage {
  std::string version{};  // pip freeze gives none for a package from a URL
  std::string source{};   // its URL and commit, if it came from no index
};

struct StackListing {
  // pip freeze leaves out pip's own packages, and pip show has only those that were asked for.
  enum class Extent { whole, frozen, chosen };

  std::string label;
  std::string python;  // each of these is empty if it is not known
  std::string platform;
  std::string image;
  std::map<std::string, std::string> servers;  // Pathways' images
  std::map<std::string, ListedPackage> packages;
  Extent extent = Extent::whole;
  std::vector<std::string> warnings;
};

struct ListingChange {
  enum class Direction { added, removed, upgraded, downgraded, changed };

  std::string kind;  // "package", "commit" or "image"
  std::string name;
  std::optional<std::string> before;
  std::optional<std::string> after;
  Direction direction = Direction::changed;
};
constexpr auto words_of(ListingChange::Direction) {
  return enum_words("added", "removed", "upgraded", "downgraded", "changed");
}

struct ListingDiff {
  std::vector<ListingChange> changes;
  size_t same = 0;
  std::vector<std::string> not_compared;  // because one side does not say enough about them

  bool is_undecided() const { return changes.empty() && same == 0 && !not_compared.empty(); }
};

}  // namespace shakedown
