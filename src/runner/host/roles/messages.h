// What the hosts of a job with roles tell host 0, and what it tells them. Each message holds its sender's whole state,
// so a connection that is made again needs no history.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/roles.h"
#include "runner/vocabulary.h"

namespace shakedown::runner {

// How far a host has got. A role is as far as the last of its hosts, and has failed if any has.
enum class RoleStage { absent, met, set_up, ready, ended, failed };

struct RoleState {
  RoleStage stage = RoleStage::absent;
  std::string address;  // these three are its first host's
  int port = 0;
  int coordinator_port = 0;

  std::string endpoint() const { return address + ":" + std::to_string(port); }
  bool operator==(const RoleState&) const = default;
};
using RoleTable = std::vector<RoleState>;

struct HostReport {
  int host = 0;
  RoleState state;
};

// A report shows one half of the attempt's token and a table the other. A message without it reads as nothing.
std::string report_message(const std::string& token, const HostReport& report);
std::optional<HostReport> read_report(const std::string& token, std::string_view message);
std::string table_message(const std::string& token, const RoleTable& table);
std::optional<RoleTable> read_table(const std::string& token, std::string_view message);

bool any_failed(const RoleTable& table);
// Whether every role that is no service has ended well.
bool work_is_done(const std::vector<RolePart>& roles, const RoleTable& table);

}  // namespace shakedown::runner
