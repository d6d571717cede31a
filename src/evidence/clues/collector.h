// Gathers, from a job's logs as they arrive, the lines that may explain a failure.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/yaml.h"
#include "evidence/log/discovery.h"

namespace shakedown::evidence {

struct Clues;

// Making one, and finishing one that was fed nothing, is cheap. One thread at a time may use it.
class ClueCollector {
 public:
  // `signatures` is YAML, added to data/signatures.
  explicit ClueCollector(const std::string& signatures);
  ClueCollector(ClueCollector&&) noexcept;
  ~ClueCollector();

  // The next bytes of a host's log, cut anywhere. `file` is the name to cite.
  void feed(int host, const std::string& file, std::string_view bytes);
  std::shared_ptr<const Clues> finish();
  // For the logs among the files that a job wrote. Whoever reads their metrics reports those that are damaged.
  Clues read_files(std::span<const FoundFile> files);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Throws an InputError, with its place, if a signature under a suite's `signatures` is wrong.
void check_signatures(std::span<const yaml::Node> additions);

}  // namespace shakedown::evidence
