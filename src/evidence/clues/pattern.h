// A signature's regular expression, compiled when a line first needs it.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace shakedown::evidence {

// Named groups that took part in a match. Digits that end a name are dropped, so `signal2` is another `signal`.
using ClueCaptures = std::map<std::string, std::string, std::less<>>;

// Safe to use from several threads. An empty one matches nothing.
class LazyPattern {
 public:
  LazyPattern() = default;
  explicit LazyPattern(std::string source);

  explicit operator bool() const { return state_ != nullptr; }
  bool found_in(std::string_view text) const;
  std::optional<ClueCaptures> capture(std::string_view text) const;
  // The text with a mark in place of each match.
  std::string taken_from(std::string_view text) const;
  // Compiles it; empty if it is valid.
  std::string error() const;
  // Texts of which every match holds one, in any case; none if there are no such texts of `shortest` bytes or more.
  std::vector<std::string> required_texts(int shortest) const;

 private:
  struct State;
  const re2::RE2& compiled() const;

  std::shared_ptr<State> state_;
};

}  // namespace shakedown::evidence
