// Stacks, targets and tests from YAML whose ${{ }} values have been filled in.
#pragma once

#include <set>
#include <string>

#include "base/yaml.h"
#include "model/job_spec.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {

inline constexpr int kMostHosts = 1'000'000;

// These two set the job's stack or target, and lay its `env` over the job's. They come before parse_test.
void parse_stack(const yaml::Entry& stack, JobSpec& job);
void parse_target(const yaml::Entry& target, JobSpec& job);
// `settings` are a test's keys with the job's axes and overrides merged in.
void parse_test(const yaml::Node& settings, JobSpec& job);
void read_resources(const Field& field, Resources& resources);

// These check the keys alone, so that values may still hold ${{ }}.
void check_stack_keys(const yaml::Entry& stack);
void check_target_keys(const yaml::Entry& target);
void check_test_keys(const yaml::Entry& test);
void check_override_keys(const yaml::Node& entry, const std::string& test);
// Rejects a sure slip in a `run` or a `setup`, and returns a warning for each doubtful one.
std::vector<std::string> check_script(const yaml::Node& script);

// The checks that are dear or span several keys; made when a suite is loaded, and not again.
class JobChecker {
 public:
  JobChecker(Time now, std::vector<std::string>& warnings) : now_(now), warnings_(warnings) {}

  void check(const yaml::Entry& test, const yaml::Node& settings, const JobSpec& job);
  // Once for each text.
  void warn(const yaml::Node& at, const std::string& text);

 private:
  void check_scripts(const yaml::Node& settings);
  void check_pattern(const yaml::Node& pattern);

  Time now_;
  std::vector<std::string>& warnings_;
  std::set<std::string> warned_;
  std::set<std::string> patterns_;
};

}  // namespace shakedown::suite
