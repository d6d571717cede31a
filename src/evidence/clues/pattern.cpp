#include "evidence/clues/pattern.h"

#include <re2/filtered_re2.h>
#include <re2/re2.h>

#include <mutex>

namespace shakedown::evidence {
namespace {

// Logs hold invalid UTF-8, over which `.` would not match.
RE2::Options bytewise_options() {
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  options.set_max_mem(1 << 20);
  return options;
}

}  // namespace

struct LazyPattern::State {
  std::string source;
  std::once_flag once;
  std::optional<RE2> compiled;
};

LazyPattern::LazyPattern(std::string source) : state_(std::make_shared<State>()) { state_->source = std::move(source); }

const RE2& LazyPattern::compiled() const {
  std::call_once(state_->once, [&] { state_->compiled.emplace(state_->source, bytewise_options()); });
  return *state_->compiled;
}

bool LazyPattern::found_in(std::string_view text) const { return state_ && RE2::PartialMatch(text, compiled()); }

std::optional<ClueCaptures> LazyPattern::capture(std::string_view text) const {
  if (!found_in(text)) return std::nullopt;
  const RE2& pattern = compiled();
  ClueCaptures captures;
  if (pattern.NamedCapturingGroups().empty()) return captures;
  std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
  pattern.Match(text, 0, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()));
  for (const auto& [name, index] : pattern.NamedCapturingGroups()) {
    if (groups[index].empty()) continue;
    captures.emplace(name.substr(0, name.find_last_not_of("0123456789") + 1), groups[index]);
  }
  return captures;
}

std::string LazyPattern::taken_from(std::string_view text) const {
  std::string rest(text);
  if (state_) RE2::GlobalReplace(&rest, compiled(), " ~ ");
  return rest;
}

std::string LazyPattern::error() const { return state_ ? compiled().error() : ""; }

std::vector<std::string> LazyPattern::required_texts(int shortest) const {
  re2::FilteredRE2 filter(shortest);
  int id = 0;
  if (!state_ || filter.Add(state_->source, bytewise_options(), &id) != RE2::NoError) return {};
  std::vector<std::string> texts;
  filter.Compile(&texts);
  std::vector<int> possible_without_any;
  filter.AllPotentials({}, &possible_without_any);
  return possible_without_any.empty() ? texts : std::vector<std::string>();
}

}  // namespace shakedown::evidence
