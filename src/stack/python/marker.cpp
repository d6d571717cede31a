#include "stack/python/marker.h"

#include <re2/re2.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "model/stack/version.h"

namespace shakedown::stack {
namespace {

constexpr int kDeepestMarker = 200;
const LazyRE2 kVersionVariable = {"implementation_version|platform_release|python_full_version|python_version"};
// Those with a dot are PEP 345's spellings, which old packages still carry.
const LazyRE2 kTextVariable = {
    "extra|implementation_name|os[._]name|platform[._](machine|python_implementation|version)|"
    "platform_system|python_implementation|sys[._]platform"};

bool is_version_variable(std::string_view name) { return RE2::FullMatch(name, *kVersionVariable); }

class MarkerReader {
 public:
  explicit MarkerReader(std::string_view text) : rest_(text) {}

  std::optional<Marker> read() {
    auto marker = expression(0);
    skip_blanks();
    return rest_.empty() ? marker : std::nullopt;
  }

 private:
  void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size())); }

  bool take(std::string_view sign) {
    skip_blanks();
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  std::string_view next_word() {
    skip_blanks();
    const auto* end =
        std::ranges::find_if_not(rest_, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.'; });
    return {rest_.begin(), end};
  }

  bool take_word(std::string_view word) { return next_word() == word && take(word); }

  std::optional<Marker> expression(int depth) {
    Marker marker;
    for (bool alternative = true; alternative; alternative = take_word("or")) {
      marker.alternatives.emplace_back();
      for (bool more = true; more; more = take_word("and")) {
        auto next = term(depth);
        if (!next) return std::nullopt;
        marker.alternatives.back().push_back(std::move(*next));
      }
    }
    return marker;
  }

  std::optional<Marker> term(int depth) {
    if (take("(")) {
      auto inner = depth < kDeepestMarker ? expression(depth + 1) : std::nullopt;
      return inner && take(")") ? std::move(inner) : std::nullopt;
    }
    Marker marker;
    if (!operand(marker.left) || !comparison(marker.op) || !operand(marker.right)) return std::nullopt;
    return marker;
  }

  bool operand(Marker::Operand& operand) {
    const std::string_view word = next_word();
    if (is_version_variable(word) || RE2::FullMatch(word, *kTextVariable)) {
      operand = {word == "python_implementation" ? "platform_python_implementation" : replace_all(word, ".", "_"),
                 true};
      return take(word);
    }
    if (!rest_.starts_with('"') && !rest_.starts_with('\'')) return false;
    const size_t end = rest_.find(rest_.front(), 1);
    if (end == std::string_view::npos) return false;
    operand.text = rest_.substr(1, end - 1);
    rest_.remove_prefix(end + 1);
    return true;
  }

  bool comparison(std::string& op) {
    if (take_word("not")) {
      op = "not in";
      return take_word("in");
    }
    for (const std::string_view sign : {"===", "==", "~=", "!=", "<=", ">=", "<", ">"}) {
      op = sign;
      if (take(sign)) return true;
    }
    op = "in";
    return take_word("in");
  }

  std::string_view rest_;
};

std::optional<std::string> operand_value(const Marker::Operand& operand, const MarkerValues& values) {
  if (!operand.is_variable) return operand.text;
  const auto found = values.find(operand.text);
  return found == values.end() ? std::nullopt : std::optional(found->second);
}

std::optional<bool> evaluate_comparison(const Marker& marker, const MarkerValues& values) {
  auto left = operand_value(marker.left, values);
  auto right = operand_value(marker.right, values);
  if (!left || !right || marker.left.is_variable == marker.right.is_variable) return std::nullopt;
  const std::string& variable = marker.left.is_variable ? marker.left.text : marker.right.text;
  const std::string& op = marker.op;
  if (variable == "extra") {
    left = normalize_name(*left);
    right = normalize_name(*right);
  }
  if (is_version_variable(variable)) {
    if (const auto clause = Specifier::parse(op + *right)) return clause->contains(*left);
  }
  if (op == "in" || op == "not in") return contains(*right, *left) == (op == "in");
  // Text has no order, so only the "or equal" part of a comparison can hold.
  if (op == "==" || op == "<=" || op == ">=") return left == right;
  if (op == "!=") return left != right;
  return op == "<" || op == ">" ? std::optional(false) : std::nullopt;
}

}  // namespace

std::optional<Marker> Marker::parse(std::string_view text) { return MarkerReader(text).read(); }

std::optional<bool> Marker::evaluate(const MarkerValues& values) const {
  if (alternatives.empty()) return evaluate_comparison(*this, values);
  bool undecided = false;
  for (const std::vector<Marker>& terms : alternatives) {
    bool any_false = false;
    bool any_unknown = false;
    for (const Marker& term : terms) {
      const auto holds = term.evaluate(values);
      any_unknown = any_unknown || !holds;
      any_false = any_false || holds == false;
    }
    if (!any_false && !any_unknown) return true;
    undecided = undecided || !any_false;
  }
  return undecided ? std::nullopt : std::optional(false);
}

}  // namespace shakedown::stack
