#include "base/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text.h"

namespace shakedown {
namespace {

std::optional<double> milliseconds_in(std::string_view unit) {
  constexpr std::array<std::pair<std::string_view, double>, 7> kUnits = {
      {{"ms", 1}, {"s", 1e3}, {"m", 60e3}, {"min", 60e3}, {"h", 3600e3}, {"d", 86400e3}, {"w", 7 * 86400e3}}};
  for (const auto& [name, size] : kUnits) {
    if (name == unit) return size;
  }
  return std::nullopt;
}

}  // namespace

Time current_time() { return std::chrono::floor<Duration>(std::chrono::system_clock::now()); }

std::optional<Duration> parse_duration(std::string_view text) {
  constexpr double kCentury = 100 * 365 * 86400e3;
  constexpr std::string_view kDigits = "0123456789.";
  text = trim(text);
  if (text == "0") return Duration(0);
  if (text.empty()) return std::nullopt;
  double total = 0;
  while (!text.empty()) {
    const size_t unit_start = std::min(text.find_first_not_of(kDigits), text.size());
    const size_t end = std::min(text.find_first_of(kDigits, unit_start), text.size());
    const auto number = parse_double(text.substr(0, unit_start));
    const auto unit = milliseconds_in(trim(text.substr(unit_start, end - unit_start)));
    if (!number || !unit) return std::nullopt;
    total += *number * *unit;
    text.remove_prefix(end);
  }
  if (total > kCentury) return std::nullopt;
  return Duration(std::llround(total));
}

std::string format_duration(Duration duration) {
  const int64_t seconds = (duration.count() + 500) / 1000;
  if (duration.count() < 9950 && duration.count() % 1000 != 0) return fmt::format("{:.1f}s", to_seconds(duration));
  if (seconds < 60) return fmt::format("{}s", seconds);
  if (seconds < 3600) return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  if (seconds < 86400) return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
  return fmt::format("{}d{:02}h", seconds / 86400, seconds / 3600 % 24);
}

std::optional<Time> parse_date(std::string_view text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return std::nullopt;
  const auto year = parse_int(text.substr(0, 4));
  const auto month = parse_int(text.substr(5, 2));
  const auto day = parse_int(text.substr(8, 2));
  if (!year || !month || !day) return std::nullopt;
  const auto date = std::chrono::year(static_cast<int>(*year)) / static_cast<int>(*month) / static_cast<int>(*day);
  if (!date.ok()) return std::nullopt;
  return Time(std::chrono::sys_days(date));
}

std::string format_date(Time time) {
  const std::chrono::year_month_day date(std::chrono::floor<std::chrono::days>(time));
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                     static_cast<unsigned>(date.day()));
}

std::optional<Time> parse_time(std::string_view text) {
  constexpr size_t kLength = 20;
  const auto day = text.size() == kLength ? parse_date(text.substr(0, 10)) : std::nullopt;
  if (!day) return std::nullopt;
  const auto field = [&](size_t at) { return parse_int(text.substr(at, 2)).value_or(0); };
  return *day + std::chrono::seconds(field(11) * 3600 + field(14) * 60 + field(17));
}

std::string format_time(Time time) {
  const std::chrono::hh_mm_ss clock(time - std::chrono::floor<std::chrono::days>(time));
  return fmt::format("{}T{:02}:{:02}:{:02}Z", format_date(time), clock.hours().count(), clock.minutes().count(),
                     clock.seconds().count());
}

}  // namespace shakedown
