// Why a job failed: who is to blame, the cause, and the evidence.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/enums.h"
#include "base/json_fwd.h"
#include "model/citation.h"

namespace shakedown {

enum class Blame { none, infra, stack, workload, unknown };
constexpr auto words_of(Blame) { return enum_words("none", "infra", "stack", "workload", "unknown"); }

enum class Cause {
  none,
  // infra
  preempted,
  node_lost,
  device_fault,
  network,
  capacity,
  image_pull,
  storage,
  device_busy,
  fixture,
  // stack
  abi_mismatch,
  missing_module,
  version_conflict,
  driver_mismatch,
  build_failure,
  compiler_crash,
  // workload
  device_oom,
  host_oom,
  non_finite_loss,
  assertion,
  bad_config,
  checkpoint_mismatch,
  exception,
  expectation,
  missing_metric,
  doubt,
  incomplete,
  // unknown
  hang,
  timeout,
  unknown,
};
constexpr auto words_of(Cause) {
  return enum_words("none", "preempted", "node-lost", "device-fault", "network", "capacity", "image-pull", "storage",
                    "device-busy", "fixture", "abi-mismatch", "missing-module", "version-conflict", "driver-mismatch",
                    "build-failure", "compiler-crash", "device-oom", "host-oom", "non-finite-loss", "assertion",
                    "bad-config", "checkpoint-mismatch", "exception", "expectation", "missing-metric", "doubt",
                    "incomplete", "hang", "timeout", "unknown");
}
static_assert(name_of(Cause::unknown) == "unknown");

Blame blame_of(Cause cause);

struct Failure {
  Cause cause = Cause::none;
  std::optional<int> host;  // none where no single host is at fault
  std::optional<int> rank;
  std::string hint;
  std::vector<Citation> evidence;
  std::string role;  // of that host, in a job with roles

  Blame blame() const { return blame_of(cause); }
};

// With "#" for each word that has a digit: numbers, addresses and ids differ between the copies of one failure.
std::string without_particulars(std::string_view text);
// The same for failures that differ only in their hosts, numbers and ids, so that they can be shown once.
std::string fingerprint(const Failure& failure);

void to_json(Json& json, const Failure& failure);
void from_json(const Json& json, Failure& failure);

}  // namespace shakedown
