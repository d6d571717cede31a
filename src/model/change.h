// One difference between what two jobs ran on.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/enums.h"
#include "base/json_fwd.h"

namespace shakedown {

enum class ChangeKind { env, package, commit, command, image, machine, hlo };
constexpr auto words_of(ChangeKind) {
  return enum_words("env", "package", "commit", "command", "image", "machine", "hlo");
}

struct Change {
  ChangeKind kind = ChangeKind::env;
  std::string name;
  std::optional<std::string> before;
  std::optional<std::string> after;

  bool operator==(const Change&) const = default;
};

// By name.
std::vector<Change> changes_in(ChangeKind kind, const std::map<std::string, std::string>& before,
                               const std::map<std::string, std::string>& after);

void to_json(Json& json, const Change& change);
void from_json(const Json& json, Change& change);

}  // namespace shakedown
