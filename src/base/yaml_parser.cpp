// Builds yaml::Node trees from libyaml's events, adding merge keys, duplicate checks and limits.
#include <yaml.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "base/escape.h"
#include "base/text.h"
#include "base/unicode.h"
#include "base/yaml.h"

namespace shakedown::yaml {
namespace {

std::string text_of(const yaml_char_t* text) { return text != nullptr ? reinterpret_cast<const char*>(text) : ""; }

// A node and what it would hold with its aliases written out.
struct Sized {
  Node node;
  size_t nodes = 1;
  size_t text = 0;
  size_t depth = 1;
};

class Parser {
 public:
  Parser(std::string_view bytes, std::string_view file) : bytes_(bytes), file_(std::make_shared<std::string>(file)) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Node document() {
    Node root(std::make_shared<Node::Data>(Node::Data{.place = {file_, 1, 1}}));
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      advance();
      const Node next = value(1).node;
      if (!next.is_null() && !root.is_null())
        next.reject("a second YAML document starts here; remove the \"---\" above");
      if (!next.is_null()) root = next;
      advance();
    }
    return root;
  }

  std::vector<Node> documents(std::vector<Node>& replaced) {
    replaced_ = &replaced;
    std::vector<Node> all;
    advance();
    while (advance() == YAML_DOCUMENT_START_EVENT) {
      advance();
      if (const Node next = value(1).node; !next.is_null()) all.push_back(next);
      advance();
    }
    return all;
  }

 private:
  Place place_of(const yaml_mark_t& mark) const {
    return {file_, static_cast<int>(mark.line) + 1, static_cast<int>(mark.column) + 1};
  }

  [[noreturn]] void fail(std::string_view message) const {
    reject("{}: {}", place_of(event_.start_mark).to_string(), message);
  }

  // Text pasted from a page or a chat has these where spaces should be, and they cannot be seen.
  void reject_no_break_space() const {
    constexpr std::string_view kNoBreak = "\xC2\xA0";
    const auto lines = split(bytes_, '\n');
    for (size_t i = 0; i < lines.size() && i <= parser_.problem_mark.line; ++i) {
      const size_t at = lines[i].find(kNoBreak);
      if (at == std::string_view::npos) continue;
      const std::string_view before = trim(lines[i].substr(0, at));
      if (before.starts_with('#') || !(before.empty() || before.ends_with(':') || before == "-")) continue;
      reject("{}:{}:{}: this is a no-break space; type an ordinary space in its place", *file_, i + 1, at + 1);
    }
  }

  [[noreturn]] void fail_syntax() const {
    const std::string_view problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    if (parser_.error == YAML_READER_ERROR) {
      const auto line = std::ranges::count(bytes_.substr(0, parser_.problem_offset), '\n') + 1;
      reject("{}:{}:1: {}; save the file as UTF-8 text", *file_, line, problem);
    }
    const std::string_view context = parser_.context != nullptr ? parser_.context : "";
    if (contains(context, "quoted scalar") && contains(problem, "unexpected")) {
      reject("{}: this quote is never closed; close it", place_of(parser_.context_mark).to_string());
    }
    reject_no_break_space();
    const auto lines = split(bytes_, '\n');
    if (parser_.problem_mark.line < lines.size() && contains(lines[parser_.problem_mark.line].substr(0, 6), "```"))
      reject("{}: this line is Markdown's fence, not YAML; remove it", place_of(parser_.problem_mark).to_string());
    const bool tab = contains(problem, "tab") || contains(problem, "cannot start any token");
    const std::string within =
        context.empty() ? "" : fmt::format(" ({}, from line {})", context, parser_.context_mark.line + 1);
    reject("{}: not valid YAML: {}{}; {}", place_of(parser_.problem_mark).to_string(), problem, within,
           tab ? "indent with spaces, not tabs, and quote a value that starts with a symbol"
               : "check the indentation, and quote a value that holds \": \", or \"${{\" within brackets");
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) == 0) fail_syntax();
    return event_.type;
  }

  Sized value(size_t depth) {
    if (depth > kMostDepth) fail(fmt::format("nested more than {} deep; flatten it", kMostDepth));
    if (event_.type == YAML_ALIAS_EVENT) {
      const std::string name = text_of(event_.data.alias.anchor);
      const auto found = anchors_.find(name);
      if (found == anchors_.end())
        fail(fmt::format("the alias *{0} has no finished anchor &{0} before it; add one", name));
      return found->second;
    }
    // Scalars, lists and maps all begin with these two members.
    const std::string anchor = text_of(event_.data.scalar.anchor);
    const std::string tag = text_of(event_.data.scalar.tag);
    if (!tag.empty() && !tag.starts_with("tag:yaml.org,2002:")) {
      fail(fmt::format("the tag {} means nothing here; quote a value that starts with \"!\"", printable_line(tag)));
    }
    const auto data = std::make_shared<Node::Data>(Node::Data{.place = place_of(event_.start_mark)});
    Sized result{Node(data)};
    if (event_.type == YAML_SCALAR_EVENT) {
      read_scalar(*data, tag);
      result.text = data->text.size();
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      data->kind = Node::Kind::list;
      while (advance() != YAML_SEQUENCE_END_EVENT) data->items.push_back(child(result, depth));
    } else {
      read_map(*data, result, depth);
    }
    if (!anchor.empty()) anchors_.insert_or_assign(anchor, result);
    return result;
  }

  Node child(Sized& parent, size_t depth) {
    const Sized next = value(depth + 1);
    parent.nodes += next.nodes;
    parent.text += next.text;
    parent.depth = std::max(parent.depth, next.depth + 1);
    if (parent.nodes > kMostNodes || parent.text > kMostText || parent.depth > kMostDepth) {
      fail(fmt::format(
          "with its aliases expanded, the file passes the limit of {} values, {} of text or {} levels; use fewer",
          kMostNodes, format_bytes(kMostText), kMostDepth));
    }
    return next.node;
  }

  void read_scalar(Node::Data& data, std::string_view tag) {
    data.text.assign(reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length);
    if (data.text.find('\0') != std::string::npos) fail("a value may not hold a NUL character; remove it");
    data.plain = event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE && !tag.ends_with(":str");
    const std::string& text = data.text;
    const bool null = data.plain && (text.empty() || text == "~" || text == "null" || text == "Null" || text == "NULL");
    data.kind = null ? Node::Kind::null : Node::Kind::scalar;
    if (data.plain && event_.end_mark.line > event_.start_mark.line) data.folded_lines = lines_of_event();
  }

  std::vector<std::string> lines_of_event() {
    if (lines_.empty()) lines_ = split(bytes_, '\n');
    std::vector<std::string> lines;
    for (size_t i = event_.start_mark.line; i <= event_.end_mark.line && i < lines_.size(); ++i)
      lines.emplace_back(lines_[i]);
    return lines;
  }

  void read_map(Node::Data& data, Sized& size, size_t depth) {
    data.kind = Node::Kind::map;
    std::unordered_map<std::string_view, int> lines;
    std::vector<Entry> written;
    const bool in_braces = event_.data.mapping_start.style == YAML_FLOW_MAPPING_STYLE;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const Node key = child(size, depth);
      if (advance() == YAML_SCALAR_EVENT && in_braces && is_left_out(event_)) reject_lone_key(key);
      written.push_back({key, child(size, depth)});
      if (is_merge(key)) continue;
      const auto [first, fresh] = lines.emplace(key.text("a key"), key.place().line);
      if (fresh) continue;
      if (replaced_ == nullptr) {
        key.reject(fmt::format("duplicate key \"{}\" (first on line {}); remove or rename one",
                               printable_line(key.text()), first->second));
      }
      const auto earlier = std::ranges::find(written, key.text(), &Entry::name);
      replaced_->push_back(earlier->key);
      written.erase(earlier);
    }
    for (const Entry& entry : written) {
      if (!is_merge(entry.key)) {
        data.entries.push_back(entry);
        continue;
      }
      for (const Node& source : entry.value.is_list() ? entry.value.items() : std::vector{entry.value}) {
        for (const Entry& merged : source.entries("the value of \"<<\"")) {
          if (lines.emplace(merged.name(), 0).second) data.entries.push_back(merged);
        }
      }
    }
  }

  static bool is_left_out(const yaml_event_t& scalar) {
    return scalar.data.scalar.length == 0 && scalar.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
  }

  // To YAML, {JAX_PLATFORMS: tpu,cpu} is the value "tpu" and a key "cpu".
  [[noreturn]] static void reject_lone_key(const Node& key) {
    key.reject(fmt::format(
        "\"{}\" has no value; within braces, put a value that holds a comma in quotes, and write null for none",
        printable_line(key.text("a key"), 60)));
  }

  static bool is_merge(const Node& key) { return key.is_scalar() && key.is_plain() && key.text() == "<<"; }

  std::string_view bytes_;
  std::vector<std::string_view> lines_;  // split when first needed
  std::shared_ptr<const std::string> file_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::unordered_map<std::string, Sized> anchors_;
  std::vector<Node>* replaced_ = nullptr;  // null where a repeated key is an error
};

std::string checked_text(std::string_view bytes, std::string_view file) {
  if (bytes.size() > kMostBytes) {
    reject("{}:1:1: the file is larger than the limit of {}; split it", file, format_bytes(kMostBytes));
  }
  return decode_text(bytes);
}

}  // namespace

Node parse(std::string_view bytes, std::string_view file) { return Parser(checked_text(bytes, file), file).document(); }

std::vector<Node> parse_all(std::string_view bytes, std::string_view file, std::vector<Node>& replaced) {
  return Parser(checked_text(bytes, file), file).documents(replaced);
}

}  // namespace shakedown::yaml
