// Watches the workload for the variables, packages and memory that it really had. Scripts export flags and Python sets
// os.environ, so there are three sources: the shell and Python report as they exit (hooks/), and /proc is sampled.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "protocol/attempt.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

// One process's environment.
struct Sighting {
  Variables variables;
  int64_t memory = 0;
  bool framework = false;  // it had imported JAX, PyTorch or TensorFlow
  ObservedStack stack;     // where it was Python; the packages are not listed
};

struct Testimony {
  Variables variables;
  Variables shell;                     // what the script ended with
  std::optional<ObservedStack> stack;  // of the Python that imported a framework
  int64_t peak_memory = 0;
};

class Witness {
 public:
  Witness();
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness();

  // Adds what makes the shell and Python load the hooks, and for the one process that is `watched`, report to this.
  Variables with_hooks(Variables variables, bool watched) const;
  void sample();
  // `initial` is what the script was started with, before with_hooks.
  Testimony finish(const Variables& initial);

 private:
  void consider(Sighting sighting);
  Variables without_hooks(Variables variables) const;

  std::string hooks_;  // their folder; empty if they could not be written
  int shell_report_;
  int python_report_;
  std::optional<Sighting> workload_;
  int64_t peak_memory_ = 0;
};

// Reads what bash's `export -p` prints.
Variables parse_exports(std::string_view text);

}  // namespace shakedown::runner
