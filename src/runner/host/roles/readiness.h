// Finds out when a service is ready: by its port, an HTTP request, or a line that it prints.
#pragma once

#include <memory>
#include <optional>
#include <regex>
#include <string>
#include <string_view>

#include "protocol/roles.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

class ReadinessWatch {
 public:
  // `endpoint` is the address and port that the other roles are given. It is called from a thread until it answers.
  ReadinessWatch(const Readiness& wanted, const std::string& endpoint);

  // The next bytes that the service prints.
  void read(std::string_view bytes);
  // What it is still waited for, in words; empty once it is ready.
  std::string lack() const;

 private:
  struct Calls;

  std::string pattern_text_;
  std::optional<std::regex> pattern_;  // until it has matched
  std::string line_;
  std::shared_ptr<Calls> calls_;
};

// Whether it is certain that nothing listens there.
bool refuses_connections(const std::string& endpoint);

}  // namespace shakedown::runner
