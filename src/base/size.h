// Sizes as people write them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace shakedown {

// "512Mi" or "1.5 GB", in bytes. Nothing without a unit, below a byte or above an exabyte.
std::optional<int64_t> parse_size(std::string_view text);

}  // namespace shakedown
