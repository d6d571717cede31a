// The differences between two jobs that a trial can apply one by one, and the jobs that result.
#pragma once

#include "judge/bisect/search.h"
#include "model/records.h"
#include "stack/build/lock.h"

namespace shakedown::engine {

// One difference, and what in a job's specification carries it.
struct Lever {
  enum class Kind {
    variable,
    flag,
    setup,
    run,
    settings,
    target,
    role,
    stack,
    image,
    python,
    package,
    source,
    suite_commit
  };

  Kind kind = Kind::variable;
  Change change;
  bool is_mentioned = false;  // by the bad job's evidence

  // "env:NCCL_ALGO", as `bisect --try` takes it.
  std::string name() const;
};

// Where a lever stands in a trial.
struct Setting {
  bool bad = false;
  std::string between;  // a release, a commit or an image between the two jobs'; then `bad` is true too
};

class Differences {
 public:
  Differences(fs::path home, JobRecord good, JobRecord bad);

  const fs::path& home() const { return home_; }
  const JobRecord& good() const { return good_; }
  const JobRecord& bad() const { return bad_; }
  const std::optional<stack::Lock>& bad_lock() const { return bad_lock_; }
  // Likeliest first, with a stack's git sources next to each other.
  const std::vector<Lever>& levers() const { return levers_; }
  const std::vector<Change>& not_varied() const { return not_varied_; }

  // Takes one setting a lever. Saves a lock if the mix needs a new one.
  JobSpec spec_for(const std::vector<Setting>& settings) const;
  // The commit of the suite's repository to run, perhaps ending in "-dirty"; empty outside git.
  std::string commit_for(const std::vector<Setting>& settings) const;

 private:
  using Variables = std::map<std::string, std::string>;

  void add_job_levers(std::vector<Lever>& levers) const;
  void add_stack_levers(std::vector<Lever>& levers) const;
  void set_variable(JobSpec& spec, const Lever& lever, bool bad) const;
  void set_stack(JobSpec& spec, const std::vector<Setting>& settings) const;
  stack::Lock mixed_lock(const std::vector<Setting>& settings) const;

  fs::path home_;
  JobRecord good_;
  JobRecord bad_;
  Variables good_env_;
  Variables bad_env_;
  std::optional<stack::Lock> good_lock_;
  std::optional<stack::Lock> bad_lock_;
  std::vector<Lever> levers_;
  std::vector<Change> not_varied_;
};

}  // namespace shakedown::engine
