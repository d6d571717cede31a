// Something that is made on the launcher before a job, and removed after it.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "base/time.h"

namespace shakedown {

struct FixtureSpec {
  std::string name;
  std::string up;
  std::string down;
  std::string source;  // where those run: the folder of the suite that defined it, whichever tree the job runs in
  bool exclusive = false;
  std::string per;                              // an exclusive one has one user for each value of this
  Duration timeout = std::chrono::minutes(30);  // of each script
  std::map<std::string, std::optional<std::string>> env;
  std::vector<std::string> secrets;

  bool operator==(const FixtureSpec&) const = default;
};

void to_json(Json& json, const FixtureSpec& value);
void from_json(const Json& json, FixtureSpec& value);

}  // namespace shakedown
