// The calls of data/ssh/host.sh, and what they answer.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "backend/ssh/link.h"
#include "model/target_spec.h"

namespace shakedown::backend::ssh {

inline constexpr Duration kUsualLinkTimeout = std::chrono::minutes(5);

// The script's exit statuses.
enum class Trouble { no_room = 10, setup_failed, stack_failed, no_image, gone };

class Script {
 public:
  explicit Script(const TargetSpec& target);

  Script& set(std::string_view name, std::string_view value);
  Script& set_list(std::string_view name, const std::vector<std::string>& values);
  Script& call(const std::vector<std::string>& words);
  // For what is called after this, and its children.
  Script& export_variables(const std::map<std::string, std::string>& variables);

  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

struct Probe {
  std::string architecture;
  std::string hostname;
  std::string folder;   // the host's own
  std::string address;  // at which ssh arrived
  std::string port;     // a free one
  int busy = 0;         // hosts that run there now
  std::vector<std::string> runners;
  std::string runtime;  // empty: none
  std::string problem;  // why no job can run there; empty if one can
};

Probe read_probe(const Reply& reply);
// The runner's name on a machine, which follows its content.
std::string runner_name(std::string_view architecture);

}  // namespace shakedown::backend::ssh
