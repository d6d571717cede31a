// Small parts of the JSON that the commands and the API give.
#pragma once

#include <optional>
#include <string>

#include "base/json_fwd.h"
#include "base/time.h"

namespace shakedown {

// Null for empty text, and for no time.
Json or_null(const std::string& text);
Json or_null(const std::optional<Time>& time);
// An ordered object copies all its members each time it grows, which shows in a list of thousands.
Json roomy_object(size_t members);

}  // namespace shakedown
