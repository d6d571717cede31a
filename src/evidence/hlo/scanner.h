// A cursor over HLO text. Running into something unexpected throws Damage.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace shakedown::evidence::hlo {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : at_(text.data()), end_(text.data() + text.size()) {}

  const char* position() const { return at_; }
  bool at_end() const { return at_ == end_; }
  // The next character, or 0 at the end.
  char peek() const { return at_ == end_ ? '\0' : *at_; }

  // White space and comments.
  void skip_space() {
    while (at_ != end_ && *at_ == ' ') ++at_;
    if (at_ != end_ && (*at_ == '/' || static_cast<unsigned char>(*at_) < ' ')) skip_lines_and_comments();
  }
  // These skip the space before what they read.
  bool take(char wanted) {
    skip_space();
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }
  void expect(char wanted) {
    if (!take(wanted)) fail_expecting(std::string_view(&wanted, 1), true);
  }
  // An identifier, without its `%`.
  std::string_view name();
  int64_t integer();
  // Integers with commas between them; perhaps none.
  std::vector<int64_t> integers();
  // Such as `f32[2,3]{1,0}`, or a tuple of shapes.
  std::string_view shape();
  // From an opening bracket to its partner.
  std::string_view bracketed();
  // Up to a comma, line end or closing bracket that is outside all brackets and strings.
  std::string_view value();
  // A string in double quotes, as it stands between them.
  std::string_view quoted();

  [[noreturn]] void fail(std::string_view reason) const;
  [[noreturn]] void fail_expecting(std::string_view what, bool quote = false) const;

 private:
  void skip_lines_and_comments();
  void skip_string();

  const char* at_;
  const char* end_;
};

// The items of "{a, {b, c}}" or "(a, b)".
std::vector<std::string_view> list_items(std::string_view list);
// The runs of digits in a text, as numbers.
std::vector<int64_t> integers_in(std::string_view text);

}  // namespace shakedown::evidence::hlo
