// JUnit XML, as pytest, Bazel, GoogleTest and Surefire write it.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "evidence/log/discovery.h"
#include "evidence/log/input.h"
#include "model/measurements.h"

namespace shakedown::evidence {

// By its first element or, where it has none, by its name: an empty junit.xml is a damaged report.
bool looks_like_junit(const FoundFile& file, std::string_view head);
TestReport read_junit(const FoundFile& file, Input& input, std::vector<std::string>& warnings);
TestReport parse_junit(const FoundFile& file, std::string_view xml, std::vector<std::string>& warnings);

// Bazel keeps a flaky test's failed tries in test_attempts/, beside its test.xml. Drops those reports, and marks the
// cases that passed in the end as flaky.
void fold_bazel_attempts(std::vector<TestReport>& reports);
// tests_passed, tests_failed and tests_skipped. A test that several hosts ran counts once, by its worst outcome.
std::vector<Metric> count_tests(std::span<const TestReport> reports);

}  // namespace shakedown::evidence
