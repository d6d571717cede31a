// A lock: exactly what a stack consists of. It holds no credentials and no time, and its id is a hash of its content.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/time.h"
#include "model/packages.h"

namespace shakedown::stack {

// Where a package that is not from an index comes from. Paths are relative to the suite's folder.
struct Origin {
  std::string path;  // a wheel, a source archive or a project's folder
  std::string git;
  std::string ref;  // as asked for; empty: the default branch
  std::string commit;
  std::string subdirectory;
  std::vector<std::string> patches;
  std::string digest;  // of the content of `path` or of the patches

  bool empty() const { return path.empty() && git.empty(); }
  bool operator==(const Origin&) const = default;
};

struct LockedPackage {
  std::string name;  // normalised
  std::string version;
  std::string index;                // which of the stack's own indexes or find-links supplied it, if one did
  std::string url;                  // for a direct reference
  std::vector<std::string> hashes;  // "sha256:..."
  Origin origin;

  bool operator==(const LockedPackage&) const = default;
};

// Where to look for packages. Each is a URL, or a folder relative to the suite's.
struct Indexes {
  std::vector<std::string> extra;  // before the default, in this order
  std::string main;                // empty: uv's default
  std::vector<std::string> find_links;
  bool no_index = false;
  std::string strategy;

  bool operator==(const Indexes&) const = default;
};

struct Lock {
  std::string python;    // "3.12", or all of the version where the stack asks for that
  std::string platform;  // "linux/amd64"
  Indexes indexes;
  std::vector<LockedPackage> packages;         // what uv installs, by name
  std::vector<std::string> conda;              // package URLs with their checksums
  std::string base;                            // the image that the rest is layered on, with its digest
  std::string image;                           // the image that jobs run in, with its digest
  std::string inputs;                          // a hash of the local files that it was made from
  Packages provided;                           // what the conda packages or the image bring
  std::map<std::string, std::string> servers;  // Pathways' images, with their digests
  // Of its Containerfile. A stack's image is there with its digest.
  std::map<std::string, std::string> arguments;

  bool operator==(const Lock&) const = default;
};

Packages packages_of(const Lock& lock);
std::string lock_id(const Lock& lock);

// Keeps the lock under the home, and returns its id. To try a changed lock, save it and set StackSpec::lock.
std::string save_lock(const fs::path& home, const Lock& lock);
std::optional<Lock> find_lock(const fs::path& home, const std::string& id);
// Throws a SystemError if it is gone.
Lock require_lock(const fs::path& home, const std::string& id);

// A lock, and what it was resolved from. A lock file holds one for each kind of target.
struct Resolution {
  std::string definition;  // a hash of the stack's definition
  Time time;
  Lock lock;
};

std::string lock_file_text(const std::vector<Resolution>& resolutions);
// These also take a bare lock, as kept under the home, and throw an InputError that names `file`.
std::vector<Resolution> parse_lock_file(std::string_view text, const fs::path& file);
// The first.
Resolution parse_resolution(std::string_view text, const fs::path& file);

}  // namespace shakedown::stack
