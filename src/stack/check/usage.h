// Tells from a package's Python source whether it loads one of its libraries, and whether it can do without.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stack/check/inventory.h"
#include "stack/python/statements.h"

namespace shakedown::stack {

struct Usage {
  std::optional<size_t> import_order;  // set if importing the package is sure to load it
  bool named = false;                  // somewhere in the source
  bool guarded = false;                // loaded only in a function, an `if`, or a `try` that carries on
};

class PackageSource {
 public:
  PackageSource(RootFs& files, const InstalledPackage& package);

  Usage usage_of(const std::string& library);
  // As a whole word, in code or in a comment.
  bool mentions(std::string_view word) const;

 private:
  struct Module {
    const SourceFile* file;
    std::string text;
    std::optional<std::vector<Statement>> statements{};
    bool imported = false;
  };

  static const std::vector<Statement>& statements_of(Module& module);
  static bool loads(const Module& module, const Statement& statement, const std::string& library);
  void import(const std::string& path, size_t site_length, int depth);
  void import_top_level();

  std::map<std::string, Module> modules_;  // by path, without ".py" or "/__init__.py"
  std::optional<std::vector<std::pair<const Module*, const Statement*>>> run_on_import_;
};

// "_ops" for "pkg/_ops.abi3.so".
std::string_view library_stem(std::string_view path);

}  // namespace shakedown::stack
