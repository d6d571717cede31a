#include "runner/host/roles/messages.h"

#include <algorithm>

#include "protocol/posix.h"

namespace shakedown::runner {
namespace {

std::string word_of_reports(const std::string& token) { return token.substr(0, token.size() / 2); }
std::string word_of_tables(const std::string& token) { return token.substr(token.size() / 2); }

// The address is last, as it may be empty.
std::string state_line(const RoleState& state) {
  using std::to_string;
  return "\n" + to_string(static_cast<int>(state.stage)) + " " + to_string(state.port) + " " +
         to_string(state.coordinator_port) + " " + state.address;
}

RoleState read_state(std::string_view line) {
  std::vector<std::string_view> words = fields_of(line, ' ');
  words.resize(4);
  const int64_t stage = std::clamp<int64_t>(leading_number(words[0]), 0, static_cast<int>(RoleStage::failed));
  return {static_cast<RoleStage>(stage), std::string(words[3]), static_cast<int>(leading_number(words[1])),
          static_cast<int>(leading_number(words[2]))};
}

}  // namespace

std::string report_message(const std::string& token, const HostReport& report) {
  return word_of_reports(token) + "\n" + std::to_string(report.host) + state_line(report.state);
}

std::optional<HostReport> read_report(const std::string& token, std::string_view message) {
  const auto lines = fields_of(message, '\n');
  if (lines.size() != 3 || lines[0] != word_of_reports(token)) return std::nullopt;
  return HostReport{static_cast<int>(leading_number(lines[1])), read_state(lines[2])};
}

std::string table_message(const std::string& token, const RoleTable& table) {
  std::string message = word_of_tables(token);
  for (const RoleState& state : table) message += state_line(state);
  return message;
}

std::optional<RoleTable> read_table(const std::string& token, std::string_view message) {
  const auto lines = fields_of(message, '\n');
  if (lines.empty() || lines[0] != word_of_tables(token)) return std::nullopt;
  RoleTable table(lines.size() - 1);
  std::transform(lines.begin() + 1, lines.end(), table.begin(), read_state);
  return table;
}

bool any_failed(const RoleTable& table) { return std::ranges::count(table, RoleStage::failed, &RoleState::stage) > 0; }

bool work_is_done(const std::vector<RolePart>& roles, const RoleTable& table) {
  for (size_t role = 0; role < roles.size(); ++role) {
    if (!roles[role].service && table[role].stage != RoleStage::ended) return false;
  }
  return true;
}

}  // namespace shakedown::runner
