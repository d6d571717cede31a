// Moments and durations, to and from text.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace shakedown {

using Duration = std::chrono::milliseconds;
using Time = std::chrono::sys_time<Duration>;

Time current_time();
inline double to_seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// "90s", "1h30m", "1.5h", "2d", "500ms". A bare number has no unit and is refused, but for 0.
std::optional<Duration> parse_duration(std::string_view text);
// "0.4s", "12s", "3m05s", "2h10m", "3d04h".
std::string format_duration(Duration duration);

// "2027-02-01", as midnight UTC.
std::optional<Time> parse_date(std::string_view text);
std::string format_date(Time time);
// "2027-02-01T04:00:00Z".
std::string format_time(Time time);
std::optional<Time> parse_time(std::string_view text);

}  // namespace shakedown
