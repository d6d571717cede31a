// The lines that the host runner puts around the output of `setup`, whose steps are not the job's.
#pragma once

#include <string_view>

namespace shakedown::protocol {

inline constexpr std::string_view kMarkStart = "shakedown: starting ";
inline constexpr std::string_view kSetupMark = "shakedown: starting `setup`";
inline constexpr std::string_view kRunMark = "shakedown: starting `run`";

}  // namespace shakedown::protocol
