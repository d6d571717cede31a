// Evidence that was not read, or that does not fit a healthy job. Nothing is dropped in silence: it becomes a doubt.
#pragma once

#include <cstdint>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "base/enums.h"
#include "base/json_fwd.h"
#include "model/citation.h"

namespace shakedown {

// A suite's `allow` names these, so a released word stays.
enum class DoubtKind {
  unread_file,
  unread_line,
  unread_value,
  unmatched_include,
  short_rank,
  background_error,
  unfinished_work,
  stray_point,
  implausible_value,
  disagreement,
  less_evidence,
  over_limit,
  idle_devices,
};
constexpr auto words_of(DoubtKind) {
  return enum_words("unread-file", "unread-line", "unread-value", "unmatched-include", "short-rank", "background-error",
                    "unfinished-work", "stray-point", "implausible-value", "disagreement", "less-evidence",
                    "over-limit", "idle-devices");
}

// What may be wrong or missing because of a doubt, which decides the checks that it bears on.
struct Stakes {
  bool anything = false;  // such as a failed test or a non-finite loss
  bool steps = false;
  std::vector<std::string> metrics;  // by their bare names

  bool operator==(const Stakes&) const = default;
};

struct Doubt {
  DoubtKind kind = DoubtKind::unread_file;
  std::string text;  // says where, too, so that it can stand alone among the warnings
  std::string file;  // named as a citation's; empty if it is about no one file
  int64_t line = 0;
  Stakes stakes;  // not stored

  bool operator==(const Doubt&) const = default;
};
using Doubts = std::vector<Doubt>;

// With the text "FILE:LINE: PROBLEM", or "FILE: PROBLEM" for line 0.
Doubt doubt_at(DoubtKind kind, const std::string& file, int64_t line, std::string_view problem, Stakes stakes = {});
// Its text does not repeat the place.
Citation citation_of(const Doubt& doubt);
// The doubts' texts, and then the warnings.
std::vector<std::string> with_doubts(std::vector<std::string> warnings, const Doubts& doubts);

// What a reader returns. The only way to what it read is to take over what it skipped.
template <typename Value>
class [[nodiscard]] Read {
 public:
  Read(Value value, Doubts skipped) : value_(std::move(value)), skipped_(std::move(skipped)) {}

  Value keeping(Doubts& doubts) && {
    doubts.insert(doubts.end(), std::make_move_iterator(skipped_.begin()), std::make_move_iterator(skipped_.end()));
    return std::move(value_);
  }
  // For a command that judges no job, and so only warns.
  Value warning_in(std::vector<std::string>& warnings) && {
    for (Doubt& doubt : skipped_) warnings.push_back(std::move(doubt.text));
    return std::move(value_);
  }

 private:
  Value value_;
  Doubts skipped_;
};

// As it is stored and printed.
void to_json(Json& json, const Doubt& doubt);
void from_json(const Json& json, Doubt& doubt);

}  // namespace shakedown
