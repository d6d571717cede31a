#include "stack/python/listing.h"

#include <re2/re2.h>

#include <set>

#include "model/pathways.h"
#include "stack/python/distribution.h"
#include "stack/python/environment.h"

namespace shakedown::stack {
namespace {

using Direction = ListingChange::Direction;

Direction direction_between(const std::string& before, const std::string& after) {
  const auto old_version = Version::parse(before);
  const auto new_version = Version::parse(after);
  if (!old_version || !new_version) return Direction::changed;
  if (old_version->without_local() == new_version->without_local()) return Direction::changed;
  return old_version < new_version ? Direction::upgraded : Direction::downgraded;
}

bool is_same_version(const std::string& left, const std::string& right) {
  return left == right || (Version::parse(left) && Version::parse(left) == Version::parse(right));
}

// Whether the package's absence from `listing` shows that it is not installed there.
bool would_list(const StackListing& listing, const StackListing& other, const std::string& name) {
  if (listing.extent == StackListing::Extent::chosen) return other.extent == StackListing::Extent::chosen;
  return listing.extent == StackListing::Extent::whole || (name != "pip" && name != "setuptools" && name != "wheel");
}

std::string commit_of(const std::string& source) {
  static const RE2 commit("@([0-9a-f]{7,64})(?:#.*)?$");
  std::string found;
  RE2::PartialMatch(source, commit, &found);
  return found;
}

void compare_packages(const std::string& name, const ListedPackage& before, const ListedPackage& after,
                      ListingDiff& diff) {
  const bool versions = !before.version.empty() && !after.version.empty();
  const std::string old_commit = commit_of(before.source);
  const std::string new_commit = commit_of(after.source);
  const bool commits = !old_commit.empty() && !new_commit.empty();
  const bool sources = !versions && !commits && !before.source.empty() && !after.source.empty();
  const size_t known = diff.changes.size();
  if (versions && !is_same_version(before.version, after.version)) {
    diff.changes.push_back(
        {"package", name, before.version, after.version, direction_between(before.version, after.version)});
  }
  if (commits && !old_commit.starts_with(new_commit) && !new_commit.starts_with(old_commit)) {
    diff.changes.push_back({"commit", name, old_commit, new_commit});
  }
  if (sources && before.source != after.source) diff.changes.push_back({"package", name, before.source, after.source});
  if (!versions && !commits && !sources) {
    diff.not_compared.push_back(name);
  } else if (diff.changes.size() == known) {
    ++diff.same;
  }
}

// A lock may say "3.12" where a job saw "3.12.1".
bool is_same_python(const std::string& left, const std::string& right) {
  return (left + ".").starts_with(right + ".") || (right + ".").starts_with(left + ".");
}

std::string shown_as(const ListedPackage& package) {
  return package.version.empty() ? package.source : package.version;
}

}  // namespace

StackListing list_folder(const fs::path& folder, const fs::path& root, const std::map<std::string, std::string>& env) {
  RootFs files(root);
  const PythonEnvironment python = find_environment(files, folder, env);
  StackListing listing{.label = folder, .python = python.version};
  for (const Distribution& distribution : read_distributions(files, python.sites)) {
    if (!listing.packages.emplace(distribution.name, ListedPackage{distribution.version, distribution.source}).second) {
      listing.warnings.push_back(distribution.label() + " is also installed");
    }
    for (const std::string& damage : distribution.damage)
      listing.warnings.push_back(distribution.metadata + " " + damage);
  }
  return listing;
}

ListingDiff compare_listings(const StackListing& before, const StackListing& after) {
  ListingDiff diff;
  if (!before.image.empty() && !after.image.empty() && before.image != after.image) {
    diff.changes.push_back({"image", "image", before.image, after.image});
  }
  for (const auto& [key, image] : after.servers) {
    if (before.servers.contains(key) && before.servers.at(key) != image)
      diff.changes.push_back({"image", name_of_server_image(key), before.servers.at(key), image});
  }
  if (!before.python.empty() && !after.python.empty() && !is_same_python(before.python, after.python)) {
    diff.changes.push_back(
        {"package", "python", before.python, after.python, direction_between(before.python, after.python)});
  }
  std::set<std::string> names;
  for (const StackListing* side : {&before, &after}) {
    for (const auto& [name, package] : side->packages) names.insert(name);
  }
  for (const std::string& name : names) {
    const auto old_one = before.packages.find(name);
    const auto new_one = after.packages.find(name);
    const bool in_before = old_one != before.packages.end();
    if (in_before && new_one != after.packages.end()) {
      compare_packages(name, old_one->second, new_one->second, diff);
    } else if (!(in_before ? would_list(after, before, name) : would_list(before, after, name))) {
      diff.not_compared.push_back(name);
    } else if (in_before) {
      diff.changes.push_back({"package", name, shown_as(old_one->second), std::nullopt, Direction::removed});
    } else {
      diff.changes.push_back({"package", name, std::nullopt, shown_as(new_one->second), Direction::added});
    }
  }
  return diff;
}

std::string public_url(std::string_view text) {
  static const RE2 login(R"(://[^/\s]*@)", RE2::Latin1);
  static const RE2 query(R"((://[^\s?#]*)\?[^\s#]*)", RE2::Latin1);
  std::string clean(text);
  RE2::GlobalReplace(&clean, login, "://");
  RE2::GlobalReplace(&clean, query, "\\1");
  return clean;
}

}  // namespace shakedown::stack
