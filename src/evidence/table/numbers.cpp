#include "evidence/table/numbers.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/unicode.h"

namespace shakedown::evidence {
namespace {

bool is_digit_at(std::string_view text, size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '9'; }

std::string with_ascii_digits(std::string_view cell) {
  std::string text(cell);
  if (std::ranges::none_of(text, [](unsigned char c) { return c > 0x7F; })) return text;
  for (const char* space : {"\u00A0", "\u202F", "\u2009"}) text = replace_all(text, space, " ");
  text = replace_all(replace_all(replace_all(text, "\u2212", "-"), "\u2019", "'"), "\u221E", "inf");
  for (char32_t wide = U'＋'; wide <= U'９'; ++wide) {
    std::string form;
    append_character(form, wide);
    text = replace_all(text, form, std::string(1, static_cast<char>(wide - U'＋' + '+')));
  }
  return std::string(trim(text));
}

// Whether the marks in the whole part of a number stand between groups of three digits (or of two, as in India).
bool is_grouped(std::string_view whole, char mark) {
  if (whole.starts_with('-')) whole.remove_prefix(1);
  const std::vector<std::string_view> groups = split(whole, mark);
  if (groups[0].empty() || groups[0].size() > 3 || groups[0][0] == '0' || groups.back().size() != 3) return false;
  return std::all_of(groups.begin() + 1, groups.end(),
                     [](std::string_view group) { return group.size() == 2 || group.size() == 3; });
}

std::optional<double> value_of_digits(std::string text, char decimal_mark) {
  const char other = decimal_mark == '.' ? ',' : '.';
  if (const size_t last_other = text.rfind(other); last_other != std::string::npos) {
    const size_t whole = std::min(text.find(decimal_mark), text.find('e'));
    if (last_other > whole || !is_grouped(std::string_view(text).substr(0, whole), other)) return std::nullopt;
    std::erase(text, other);
  }
  std::ranges::replace(text, ',', '.');
  return parse_double(text);
}

}  // namespace

bool is_gap_cell(std::string_view cell) {
  constexpr std::array kGaps = {"",     "-",    "--",   "\u2013", "\u2014",  "?",    "na", "n/a",
                                "n.a.", "null", "none", "nil",    "missing", "<na>", "\\n"};
  if (is_digit_at(cell, 0)) return false;
  const std::string text = lower(cell);
  const bool sheet_error =
      text.starts_with('#') && (text.ends_with('!') || text.ends_with('?') || text == "#n/a" || text == "#nv");
  return sheet_error || std::ranges::find(kGaps, text) != kGaps.end();
}

std::optional<WrittenNumber> WrittenNumber::parse(std::string_view cell) {
  // Most cells are plain, and only a point before three digits could part thousands.
  if (const auto plain = parse_double(cell)) {
    const size_t point = cell.find('.');
    if (point == std::string_view::npos) return WrittenNumber{plain, plain};
    if (point + 4 != cell.size()) return WrittenNumber{plain};
  }
  const std::string text = with_ascii_digits(cell);
  size_t at = text.starts_with('+') || text.starts_with('-') ? 1 : 0;
  std::string digits = text.starts_with('-') ? "-" : "";
  if (const std::string word = lower(text.substr(at)); word == "nan" || word == "inf" || word == "infinity") {
    return WrittenNumber{parse_double(digits + word), parse_double(digits + word)};
  }
  for (; at < text.size(); ++at) {
    const bool between_thousands = (text[at] == ' ' || text[at] == '\'') && is_digit_at(text, at - 1) &&
                                   is_digit_at(text, at + 1) && is_digit_at(text, at + 2) &&
                                   is_digit_at(text, at + 3) && !is_digit_at(text, at + 4);
    if (between_thousands) continue;
    if (!is_digit_at(text, at) && text[at] != '.' && text[at] != ',') break;
    digits += text[at];
  }
  if (at + 1 < text.size() && (text[at] == 'e' || text[at] == 'E')) {
    size_t end = at + (text[at + 1] == '+' || text[at + 1] == '-' ? 2 : 1);
    const bool has_exponent = is_digit_at(text, end);
    while (is_digit_at(text, end)) ++end;
    if (has_exponent) digits += "e" + text.substr(at + 1, end - at - 1);
    if (has_exponent) at = end;
  }
  const WrittenNumber number{value_of_digits(digits, '.'), value_of_digits(digits, ','),
                             std::string(trim(text.substr(at)))};
  if (number.unit.size() > 12 || number.unit.find_first_of("0123456789") != std::string::npos) return std::nullopt;
  return number.with_point || number.with_comma ? std::optional(number) : std::nullopt;
}

}  // namespace shakedown::evidence
