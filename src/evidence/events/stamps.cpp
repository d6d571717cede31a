#include "evidence/events/stamps.h"

#include <algorithm>
#include <chrono>
#include <cmath>

#include "base/time.h"

namespace shakedown::evidence {
namespace {

constexpr double kDaySeconds = 86400;
constexpr size_t kMostLeadBytes = 72;

bool is_figure(char c) { return c >= '0' && c <= '9'; }

// A 0 in the shape stands for any digit.
bool has_shape(std::string_view text, std::string_view shape) {
  const auto fits = [](char c, char wanted) { return wanted == '0' ? is_figure(c) : c == wanted; };
  return text.size() >= shape.size() && std::ranges::equal(text.substr(0, shape.size()), shape, fits);
}

int figures_at(std::string_view text, size_t at, size_t count) {
  int number = 0;
  for (const char c : text.substr(at, count)) number = number * 10 + (c - '0');
  return number;
}

struct StampDate {
  int year = 0;  // 0 if it has none
  int month = 0;
  int day = 0;
};

// Takes it off the end of `lead`.
std::optional<StampDate> take_stamp_date(std::string_view& lead) {
  std::string_view date;
  const auto take = [&](std::string_view shape) {
    if (lead.size() < shape.size()) return false;
    date = lead.substr(lead.size() - shape.size());
    if (!has_shape(date, shape) || (lead.size() > shape.size() && is_figure(lead[lead.size() - shape.size() - 1])))
      return false;
    lead.remove_suffix(shape.size());
    return true;
  };
  const auto at = [&](size_t start, size_t count = 2) { return figures_at(date, start, count); };
  if (take("00/00/0000")) return StampDate{at(6, 4), at(0), at(3)};
  if (take("0000")) return StampDate{0, at(0), at(2)};
  if (take("0000-00-00") || take("0000/00/00")) return StampDate{at(0, 4), at(5), at(8)};
  if (take("00000000")) return StampDate{at(0, 4), at(4), at(6)};
  if (take("00/00") || take("00-00")) return StampDate{0, at(0), at(3)};
  return std::nullopt;
}

// A level or a logger's name in brackets, as against the words before a date that a line is about.
bool may_lead_a_stamp(std::string_view lead) {
  lead.remove_prefix(std::min(lead.find_first_not_of(' '), lead.size()));
  const auto is_of_a_level = [](char c) { return (c >= 'A' && c <= 'Z') || c == ' ' || c == ':' || c == '['; };
  return lead.starts_with('[') || (lead.size() <= 10 && std::ranges::all_of(lead, is_of_a_level));
}

// From "08:15:05.5+01:00", in UTC.
double time_of_day_in(std::string_view text) {
  double seconds = figures_at(text, 0, 2) * 3600 + figures_at(text, 3, 2) * 60 + figures_at(text, 6, 2);
  text.remove_prefix(8);
  if (has_shape(text, ".0") || has_shape(text, ",0")) {
    text.remove_prefix(1);
    for (double unit = 0.1; has_shape(text, "0"); unit *= 0.1, text.remove_prefix(1)) seconds += unit * (text[0] - '0');
  }
  if (!text.starts_with('+') && !text.starts_with('-')) return seconds;
  const bool has_colon = has_shape(text.substr(1), "00:00");
  if (!has_colon && !has_shape(text.substr(1), "0000")) return seconds;
  const int offset = figures_at(text, 1, 2) * 3600 + figures_at(text, has_colon ? 4 : 3, 2) * 60;
  return text[0] == '+' ? seconds - offset : seconds + offset;
}

double midnight_of(int year, int month, int day) {
  const std::chrono::sys_days date = std::chrono::year(year) / month / day;
  return kDaySeconds * static_cast<double>(date.time_since_epoch().count());
}

}  // namespace

std::optional<double> StampReader::read(std::string_view text) {
  const std::string_view head = text.substr(0, kMostLeadBytes);
  size_t colon = head.find(':', 7);
  while (colon != std::string_view::npos && !has_shape(text.substr(colon - 2), "00:00:00"))
    colon = head.find(':', colon + 1);
  if (colon == std::string_view::npos || (text[colon - 3] != ' ' && text[colon - 3] != 'T')) return std::nullopt;
  std::string_view lead = text.substr(0, colon - 3);
  if (lead.ends_with(',')) lead.remove_suffix(1);
  const auto date = take_stamp_date(lead);
  if (!date || date->month < 1 || date->month > 12 || date->day < 1 || date->day > 31 || !may_lead_a_stamp(lead))
    return std::nullopt;
  const double time_of_day = time_of_day_in(text.substr(colon - 2));
  if (date->year == 0) return last_without_year_ = in_likeliest_year(date->month, date->day, time_of_day);
  return last_ = midnight_of(date->year, date->month, date->day) + time_of_day;
}

double StampReader::in_likeliest_year(int month, int day, double time_of_day) {
  constexpr double kHalfAYear = 183 * kDaySeconds;
  // The first is in the last twelve months, by a clock that may be ahead of ours.
  const auto recently = [] { return to_seconds(current_time().time_since_epoch()) + 2 * kDaySeconds - kHalfAYear; };
  const double near = last_without_year_ ? *last_without_year_ : last_ ? *last_ : recently();
  const double as_before = midnight_of(year_, month, day) + time_of_day;
  if (std::abs(as_before - near) <= kHalfAYear) return as_before;
  year_ += static_cast<int>(std::lround((near - as_before) / (365.2425 * kDaySeconds)));
  return midnight_of(year_, month, day) + time_of_day;
}

}  // namespace shakedown::evidence
