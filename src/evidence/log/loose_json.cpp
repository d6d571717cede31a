#include "evidence/log/loose_json.h"

#include <charconv>

#include "base/unicode.h"

namespace shakedown::evidence {
namespace {

constexpr int kMostJsonDepth = 32;
constexpr size_t kMostObjectBytes = size_t{4} << 20;

struct JsonWalk {
  std::string_view rest;
  const std::function<void(const JsonScalar&)>& visit;
  std::string path;

  static bool is_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }

  char peek() {
    while (!rest.empty() && is_space(rest[0])) rest.remove_prefix(1);
    return rest.empty() ? '\0' : rest[0];
  }

  bool take(char wanted) {
    if (peek() != wanted) return false;
    rest.remove_prefix(1);
    return true;
  }

  bool string(std::string_view& content) {
    const char quote = peek();
    if (quote != '"' && quote != '\'') return false;
    for (size_t end = rest.find(quote, 1); end != std::string_view::npos; end = rest.find(quote, end + 1)) {
      size_t slashes = 0;
      while (rest[end - 1 - slashes] == '\\') ++slashes;
      if (slashes % 2 == 1) continue;
      content = rest.substr(1, end - 1);
      rest.remove_prefix(end + 1);
      return true;
    }
    return false;
  }

  // Python prints some values as calls: tensor(2.5, device='cuda:0').
  bool word() {
    size_t end = 0;
    for (int open = 0; end < rest.size(); ++end) {
      const char c = rest[end];
      open += (c == '(') - (c == ')');
      if (open <= 0 && (c == ',' || c == '}' || c == ']' || is_space(c))) break;
    }
    if (end == 0 || end == rest.size()) return false;
    visit({path, rest.substr(0, end), false});
    rest.remove_prefix(end);
    return true;
  }

  bool members(char close, int depth) {
    const size_t parent = path.size();
    while (!take(close)) {
      std::string_view key = "[]";
      if (close == '}' && !(string(key) && take(':'))) return false;
      if (parent > 0 && close == '}') path += '.';
      path += key.find('\\') == std::string_view::npos ? key : std::string_view(unescape_json(key));
      if (!value(depth + 1)) return false;
      path.resize(parent);
      if (!take(',') && peek() != close) return false;
    }
    return true;
  }

  bool value(int depth) {
    if (depth > kMostJsonDepth) return false;
    if (take('{')) return members('}', depth);
    if (take('[')) return members(']', depth);
    if (peek() != '"' && peek() != '\'') return word();
    std::string_view content;
    if (!string(content)) return false;
    visit({path, content, true});
    return true;
  }
};

// Takes the four digits of a \u escape.
char32_t take_code_unit(std::string_view& text) {
  unsigned unit = 0;
  const std::string digits(text.substr(0, 4));
  if (digits.size() < 4 || std::from_chars(digits.data(), digits.data() + 4, unit, 16).ptr != digits.data() + 4)
    return 0xFFFD;
  text.remove_prefix(4);
  return unit;
}

}  // namespace

bool walk_json(std::string_view text, const std::function<void(const JsonScalar&)>& visit) {
  JsonWalk walk{.rest = text, .visit = visit};
  return walk.peek() == '{' && walk.value(0);
}

std::string unescape_json(std::string_view text) {
  std::string plain;
  for (size_t at = text.find('\\'); at != std::string_view::npos && at + 1 < text.size(); at = text.find('\\')) {
    plain += text.substr(0, at);
    const char kind = text[at + 1];
    text.remove_prefix(at + 2);
    if (kind != 'u') {
      const size_t known = std::string_view("nrtbf").find(kind);
      plain += known == std::string_view::npos ? kind : "\n\r\t\b\f"[known];
      continue;
    }
    char32_t code = take_code_unit(text);
    if (code >= 0xD800 && code < 0xDC00 && text.starts_with("\\u")) {
      text.remove_prefix(2);
      code = 0x10000 + ((code - 0xD800) << 10) + (take_code_unit(text) & 0x3FF);
    }
    append_character(plain, code);
  }
  return plain += text;
}

void JsonSplitter::give_up() {
  if (damaged_line_ == 0) damaged_line_ = depth_ > wanted_depth_ ? object_line_ : line_;
  depth_ = std::min(depth_, wanted_depth_);
  in_string_ = escaped_ = false;
  object_.clear();
}

void JsonSplitter::feed(std::string_view bytes) {
  size_t start = 0;
  for (size_t at = 0; at < bytes.size(); ++at, ++column_) {
    const char c = bytes[at];
    if (c == '\n') {
      if (in_string_) give_up();
      ++line_;
      column_ = static_cast<size_t>(-1);
    } else if (in_string_) {
      in_string_ = escaped_ || c != '"';
      escaped_ = !escaped_ && c == '\\';
    } else if (c == '"') {
      in_string_ = true;
    } else if (c == '{') {
      // An object that starts a line no further in than the open one does is that one's successor.
      if (depth_ > wanted_depth_ && line_ > object_line_ && column_ <= object_column_ && column_ <= 4) give_up();
      if (depth_++ != wanted_depth_) continue;
      start = at;
      object_line_ = line_;
      object_column_ = column_;
    } else if (c == '}' && depth_ > 0) {
      if (--depth_ != wanted_depth_) continue;
      const std::string_view end = bytes.substr(start, at + 1 - start);
      handler_(object_.empty() ? end : std::string_view(object_ += end), object_line_);
      object_.clear();
    }
  }
  if (depth_ > wanted_depth_) object_ += bytes.substr(start);
  if (object_.size() > kMostObjectBytes) give_up();
}

int64_t JsonSplitter::finish() {
  if (depth_ > 0) give_up();
  return damaged_line_;
}

}  // namespace shakedown::evidence
