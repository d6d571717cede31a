// A suite file and the files that it includes, gathered section by section.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/files.h"
#include "base/yaml.h"
#include "suite/document/accelerators.h"
#include "suite/document/values.h"
#include "suite/keys/github.h"
#include "suite/plan.h"

namespace shakedown::suite {

// The stacks, the targets or the tests, in the order in which they were read.
class Definitions {
 public:
  // `built_in` exists without being defined.
  explicit Definitions(std::string_view kind, std::string_view built_in = "") : kind_(kind), built_in_(built_in) {}

  // Rejects a name that is taken.
  void add(const yaml::Entry& entry);
  const std::vector<yaml::Entry>& all() const { return entries_; }
  const yaml::Entry* find(const std::string& name) const;
  // Rejects a name that is neither defined nor built in.
  void require(const yaml::Node& name) const;
  size_t index_of(const std::string& name) const { return indexes_.at(name); }

 private:
  std::string kind_;
  std::string built_in_;
  std::vector<yaml::Entry> entries_;
  std::unordered_map<std::string, size_t> indexes_;
};

// What the files have under "signatures" or "formats".
struct Additions {
  std::vector<yaml::Node> lists;  // one a file
  std::string json;               // all their items; empty if there are none
};

struct Document {
  fs::path file;  // absolute
  SuiteValues values;
  PlanOptions usual;                      // what it was read with, but for the vars that keep a job out of the history
  std::vector<std::string> unusual_vars;  // those of them whose value is not the default
  Definitions stacks{"stack", kSystemStack};
  Definitions targets{"target", kLocalTarget};
  Definitions fixtures{"fixture"};
  Definitions tests{"test"};
  std::optional<yaml::Entry> registry;
  bool strict = false;
  Additions signatures;
  Additions formats;
  GithubSettings github;
  std::shared_ptr<AcceleratorCatalogue> accelerators = std::make_shared<AcceleratorCatalogue>();
};

Document load_document(const fs::path& path, const PlanOptions& options);
// Lists are joined, and an entry for a package replaces the parent's; maps merge; `setup` scripts follow one another.
Definitions derive_stacks(const Document& document);

}  // namespace shakedown::suite
