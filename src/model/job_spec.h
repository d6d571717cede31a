// All that is needed to run and judge one job, with no further look at the suite. It is stored with the job.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"
#include "model/accelerator.h"
#include "model/allowances.h"
#include "model/doubt.h"
#include "model/file_selection.h"
#include "model/fixture.h"
#include "model/interruption.h"
#include "model/log_expectation.h"
#include "model/measurements.h"
#include "model/stack_spec.h"
#include "model/target_spec.h"
#include "protocol/roles.h"

namespace shakedown {

struct AxisValue {
  std::string axis;
  std::string value;
  bool literal = false;  // written as a number or true/false, and so in JSON
  bool in_name = true;   // false for a key that `include` merely added

  bool operator==(const AxisValue&) const = default;
};
using Matrix = std::vector<AxisValue>;  // in the file's order

struct Quarantine {
  std::string reason;
  Time until;  // midnight UTC at the start of the last day

  bool holds_at(Time time) const { return time < until + std::chrono::days(1); }
};

struct Resources {
  std::optional<double> cpu;
  std::optional<int64_t> memory;  // bytes
};

// What to run.
struct Workload {
  StackSpec stack;
  std::string source;  // the suite's folder, absolute
  std::string workdir;
  std::string setup;
  std::string run;
  std::string compile;        // in place of `run` where the job is only compiled; may be empty
  bool compile_only = false;  // it is compiled on this machine for its accelerator, and not run
  std::map<std::string, std::optional<std::string>> env;  // no value unsets
  std::vector<std::string> secrets;
  bool first_host_only = false;       // the others end after `setup`
  std::vector<FixtureSpec> fixtures;  // in the order in which they are made
  // With --against, the new code also goes on from the old side's shared folder, to this many steps in all.
  std::optional<int64_t> resume_steps;
  std::string resume_run;  // empty: `run`
  std::vector<Interrupt> interrupts;
  Recovery recovery = Recovery::new_attempt;
};

// The size of the job that a compile-only job, which is one process, stands for.
struct CompiledFor {
  int hosts = 1;  // in each slice
  int slices = 1;
  int processes = 1;
};

// `launcher: pathways`. Its servers are among the job's roles (model/pathways.h).
struct Pathways {
  std::string scratch;     // a gs:// URL
  int elastic_slices = 0;  // how many the job can do without for a while
  int restarts = 4;        // of each slice
};

// Where to run it.
struct Placement {
  TargetSpec target;
  std::string accelerator;
  std::optional<Accelerator> hardware;  // what the catalogue says of it
  int hosts = 1;                        // in each slice
  int slices = 1;
  int processes = 1;
  bool mpi = false;
  Resources resources;
  std::optional<Duration> queue_timeout;
  std::optional<CompiledFor> compiled_for;
  std::optional<Pathways> pathways;

  int total_hosts() const { return hosts * slices; }
  // Those that its figures are for.
  int hosts_stood_for() const { return compiled_for ? compiled_for->hosts * compiled_for->slices : total_hosts(); }
};

// By how much a test case may take longer than it usually does. It fails only beyond both.
struct CaseSlowdown {
  double share = 0;
  double seconds = 0;

  bool operator==(const CaseSlowdown&) const = default;
};

// How to judge it.
struct Checks {
  FileSelection collect;
  std::optional<int64_t> steps;
  int warmup = 0;
  std::optional<Duration> timeout;
  std::optional<Duration> stall;
  int retries = 2;
  int confirm = 1;  // runs that must agree before a suspected regression counts
  std::map<std::string, MetricRule> metrics;
  std::map<std::string, Expectation> expect;
  std::vector<LogExpectation> expect_log;
  std::vector<std::string> expect_files;  // globs, from the shared folder or whole
  std::optional<CaseSlowdown> case_slowdown;
  std::optional<std::vector<std::string>> dimensions;  // those that tell result rows apart; none: all that are steady
  std::vector<std::string> unsteady_dimensions;        // those that the job's own runs have shown not to be
  bool strict = false;                                 // any doubt fails the job
  std::vector<std::string> allow;                      // the kinds of doubt that fail nothing
  std::optional<Quarantine> quarantine;
  std::map<std::string, Quarantine> quarantined_cases;  // by a glob of their names
  std::vector<std::string> may_fail;                    // the causes that are a result, and do not fail the run
  std::vector<std::string> not_made;                    // the test's checks that a compile-only job cannot make
  std::optional<Allowances> compare;
  std::string golden;  // the file of golden values, relative to the suite's folder; may be empty
  bool golden_is_being_written = false;
  std::string base_source;  // in a pull request: the suite's folder on the base branch, for its golden values
  // What the suite adds to data/signatures and data/formats, as JSON (which is YAML); empty if nothing.
  std::string signatures;
  std::string formats;

  bool allows(const Doubt& doubt) const;
  // Null unless this test case is in quarantine.
  const Quarantine* quarantine_of(const std::string& test_case) const;
};

// One of a job's several programs. See model/roles.h.
struct Role {
  std::string name;
  std::string run;
  // In place of `run`, for a server that cannot hold the host runner: its image's key in the stack, and its arguments.
  std::vector<std::string> command;
  std::string setup;
  std::string workdir;
  std::map<std::string, std::optional<std::string>> env;  // laid over the job's
  std::optional<StackSpec> stack;                         // none: the job's, with the job's lock
  std::string image;                                      // of that stack, with its digest, once it is prepared
  std::string accelerator;
  std::optional<Accelerator> hardware;
  int hosts = 1;  // in each slice
  int slices = 1;
  int processes = 1;
  bool mpi = false;
  Resources resources;
  bool service = false;
  int port = 0;  // 0: a free one
  protocol::Readiness ready;
  std::vector<std::string> needs;  // with the services that it waits for unasked

  int total_hosts() const { return hosts * slices; }
};

struct JobSpec {
  std::string name;
  std::string test;
  Matrix matrix;
  Workload work;
  Placement where;
  Checks checks;
  std::vector<Role> roles;  // with any, `where.hosts` is the sum of their hosts
  std::string owner;
  std::vector<std::string> tags;
  std::vector<std::string> paths;  // globs of the files whose change selects it; none: any file
};

// As the commands print it: {"stack": "nightly", "hosts": 2}.
Json matrix_json(const Matrix& matrix);
// As they are stored.
void to_json(Json& json, const AxisValue& value);
void from_json(const Json& json, AxisValue& value);
void to_json(Json& json, const Role& value);
void from_json(const Json& json, Role& value);
void to_json(Json& json, const JobSpec& value);
void from_json(const Json& json, JobSpec& value);

}  // namespace shakedown
