// Checks every job of a suite, at the price of one check for all the jobs that cannot differ in being valid.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "suite/jobs/test.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {

struct Need {
  size_t test = 0;  // its index in the document
  yaml::Node at;
  std::optional<yaml::Node> shared_at;  // where ${{ needs.TEST.shared }} is used, if it is
};

// What planning must know of a job beyond its row.
struct Traits {
  std::vector<std::string> tags;
  std::vector<Need> needs;
  std::vector<std::string> schedules;
};

struct CheckedTest {
  std::vector<Traits> traits;
  std::vector<size_t> traits_of_row;

  const Traits& of_row(size_t row) const { return traits[traits_of_row[row]]; }
};

class SuiteChecker {
 public:
  // Checks the stacks and the targets, used or not.
  SuiteChecker(const Document& document, Time now, std::vector<std::string>& warnings);

  CheckedTest check(const Test& test);
  // After the last test, since several may share a target.
  void check_role_patches();
  // A stack that uses the matrix is here once for each form that it takes in the tests checked so far.
  std::vector<StackSpec> stacks() const;

 private:
  bool depends_on_the_job(const yaml::Node& definition);
  void check_stacks();
  Traits check_job(const Test& test, const Row& row);
  void add_stack(const StackSpec& stack);

  const Document& document_;
  JobChecker checker_;
  std::set<std::string, std::less<>> keys_in_definitions_;  // matrix keys that stacks and targets use
  std::map<std::string, std::vector<StackSpec>> stacks_;
  std::set<std::string> stack_forms_;
  std::map<std::string, std::set<std::string>> roles_on_targets_;
};

}  // namespace shakedown::suite
