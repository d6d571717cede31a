// What the result files of an attempt's hosts say together.
#pragma once

#include <optional>
#include <vector>

#include "backend/backend.h"
#include "judge/triage/triage.h"
#include "model/measurements.h"
#include "model/provenance.h"

namespace shakedown::engine {

class HostResults {
 public:
  // Reads the files. One that is missing or damaged counts as no result.
  HostResults(const backend::Launch& launch, const backend::Ending& ending);

  judge::Circumstances circumstances() const;
  // They point into this object.
  std::vector<const protocol::ObservedStack*> final_stacks() const;
  // time_to_first_step and peak_memory.
  void add_metrics(Measurements& measurements) const;
  Provenance provenance() const;
  std::vector<std::string> warnings() const;
  std::optional<Time> ended() const;
  Duration ran() const;

 private:
  const protocol::ObservedStack* first_stack(const protocol::HostResult& result) const;
  const protocol::ObservedStack* final_stack(const protocol::HostResult& result) const;
  const protocol::HostResult* first_result(size_t role) const;
  std::vector<Change> differences(const protocol::HostResult& one, const protocol::HostResult& other) const;

  const backend::Launch& launch_;
  const backend::Ending& ending_;
  std::vector<std::optional<protocol::HostResult>> results_;
};

}  // namespace shakedown::engine
