#include "suite/jobs/keywords.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {

class Keywords::Parser {
 public:
  Parser(std::string_view text, std::vector<Step>& steps) : text_(text), steps_(steps) { advance(); }

  void parse() {
    if (token_.empty()) return;
    either(0);
    if (!token_.empty()) fail(R"("and", "or" or the end)");
  }

 private:
  static constexpr int kDeepest = 200;
  static constexpr std::string_view kSpaces = " \t\r\n";

  [[noreturn]] void fail(std::string_view wanted) const {
    reject("-k {}: at column {}, expected {} but found {}; write it like -k \"train and not (nightly or large)\"",
           in_quotes(text_), start_ + 1, wanted, token_.empty() ? "the end" : in_quotes(token_));
  }

  // A JSON string after "=", as in a job's name, may hold spaces and parentheses.
  size_t word_end() const {
    bool quoted = false;
    size_t at = start_;
    for (; at < text_.size(); ++at) {
      const char c = text_[at];
      if (!quoted && (c == '(' || c == ')' || kSpaces.find(c) != std::string_view::npos)) break;
      if (quoted && c == '\\') ++at;
      if (c == '"') quoted = !quoted && at > start_ && text_[at - 1] == '=';
    }
    return at;
  }

  void advance() {
    start_ = std::min(text_.find_first_not_of(kSpaces, start_ + token_.size()), text_.size());
    token_ = text_.substr(start_, std::max<size_t>(word_end() - start_, 1));
  }

  bool accept(std::string_view token) {
    if (token_ != token) return false;
    advance();
    return true;
  }

  void either(int depth) {
    for (both(depth); accept("or"); steps_.push_back({Step::Kind::either})) both(depth);
  }

  void both(int depth) {
    for (operand(depth); accept("and"); steps_.push_back({Step::Kind::both})) operand(depth);
  }

  void operand(int depth) {
    if (depth > kDeepest) reject("-k: the expression is nested more than {} deep; flatten it", kDeepest);
    if (accept("not")) {
      operand(depth + 1);
      steps_.push_back({Step::Kind::negate});
    } else if (accept("(")) {
      either(depth + 1);
      if (!accept(")")) fail("\")\"");
    } else {
      if (token_.empty() || token_ == ")" || token_ == "and" || token_ == "or") fail("a word");
      steps_.push_back({Step::Kind::word, lower(token_)});
      advance();
    }
  }

  std::string_view text_;
  std::vector<Step>& steps_;
  size_t start_ = 0;
  std::string_view token_;
};

Keywords::Keywords(std::string_view expression) { Parser(expression, steps_).parse(); }

bool Keywords::matches(std::string_view name, std::span<const std::string> tags) const {
  if (steps_.empty()) return true;
  std::string words = lower(name);
  for (const std::string& tag : tags) words.append(1, '\0').append(lower(tag));
  std::vector<bool> results;
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::word) {
      results.push_back(contains(words, step.word));
    } else if (step.kind == Step::Kind::negate) {
      results.back().flip();
    } else {
      const bool right = results.back();
      results.pop_back();
      results.back() = step.kind == Step::Kind::both ? results.back() && right : results.back() || right;
    }
  }
  return results.back();
}

}  // namespace shakedown::suite
