#include "suite/document/values.h"

#include <fmt/core.h>

#include <ranges>

#include "base/text.h"
#include "suite/keys/fields.h"

namespace shakedown::suite {
namespace {

constexpr std::string_view kOpen = "${{";
constexpr std::string_view kClose = "}}";
constexpr std::string_view kEscapedOpen = "'${{'";

std::optional<std::string_view> between(std::string_view text, std::string_view prefix, std::string_view suffix = "") {
  if (text.size() <= prefix.size() + suffix.size() || !text.starts_with(prefix) || !text.ends_with(suffix)) return {};
  return text.substr(prefix.size(), text.size() - prefix.size() - suffix.size());
}

Reference parse_reference(std::string_view text, const yaml::Node& at) {
  if (const auto name = between(text, "matrix.")) return {Reference::Kind::matrix, *name};
  if (const auto name = between(text, "vars.")) return {Reference::Kind::var, *name};
  if (const auto name = between(text, "needs.", ".shared")) return {Reference::Kind::shared, *name};
  if (text == "run.date") return {Reference::Kind::date, {}};
  const bool variable = text.starts_with("secrets.") || text.starts_with("env.");
  at.reject(fmt::format("{} means nothing in ${{{{ }}}}; {}", in_quotes(text),
                        variable ? "name the variable under \"secrets\" or \"env\", and write $NAME in the script"
                                 : "use matrix.NAME, vars.NAME, run.date or needs.TEST.shared"));
}

// Nothing if the node holds no reference.
std::optional<yaml::Node> expand_changed(const yaml::Node& node, const Lookup& lookup) {
  std::shared_ptr<yaml::Node::Data> copy;
  const auto changed = [&]() -> yaml::Node::Data& {
    if (copy) return *copy;
    copy = std::make_shared<yaml::Node::Data>(yaml::Node::Data{.kind = node.kind(), .place = node.place()});
    copy->folded_lines = node.folded_lines();
    if (node.is_list()) copy->items = node.items();
    if (node.is_map()) copy->entries = node.entries();
    return *copy;
  };
  if (node.is_scalar() && has_references(node.text())) changed().text = expand_text(node, lookup);
  for (size_t i = 0; node.is_list() && i < node.items().size(); ++i) {
    if (auto item = expand_changed(node.items()[i], lookup)) changed().items[i] = std::move(*item);
  }
  for (size_t i = 0; node.is_map() && i < node.entries().size(); ++i) {
    if (auto value = expand_changed(node.entries()[i].value, lookup)) changed().entries[i].value = std::move(*value);
  }
  return copy ? std::optional(yaml::Node(copy)) : std::nullopt;
}

}  // namespace

bool has_references(std::string_view text) { return contains(text, kOpen); }

std::string expand_text(const yaml::Node& scalar, const Lookup& lookup) {
  std::string_view rest = scalar.text();
  std::string result;
  for (size_t open = 0; (open = rest.find(kOpen)) != std::string_view::npos;) {
    result.append(rest.substr(0, open));
    rest.remove_prefix(open);
    const size_t close = rest.find(kClose);
    if (close == std::string_view::npos) {
      scalar.reject("\"${{\" is never closed; add \"}}\", or write ${{ '${{' }} for the characters themselves");
    }
    const std::string_view inside = trim(rest.substr(kOpen.size(), close - kOpen.size()));
    const std::string_view written = rest.substr(0, close + kClose.size());
    const auto value = inside == kEscapedOpen ? std::string(kOpen) : lookup(parse_reference(inside, scalar), scalar);
    result.append(value ? *value : written);
    rest.remove_prefix(written.size());
    if (result.size() > yaml::kMostBytes) {
      scalar.reject(fmt::format("filled in, this value passes the limit of {}; keep such text in a file",
                                format_bytes(yaml::kMostBytes)));
    }
  }
  return result.append(rest);
}

yaml::Node expand(const yaml::Node& node, const Lookup& lookup) { return expand_changed(node, lookup).value_or(node); }

void for_each_reference(const yaml::Node& node, const std::function<void(const Reference&)>& visit) {
  expand_changed(node, [&](const Reference& reference, const yaml::Node&) {
    visit(reference);
    return std::string();
  });
}

std::string SuiteValues::look_up(const Reference& reference, const yaml::Node& at) const {
  if (reference.kind == Reference::Kind::date) return date;
  if (reference.kind != Reference::Kind::var) {
    at.reject("this value is the same for every job, so it can use only vars.NAME and run.date");
  }
  if (const auto found = vars.find(reference.name); found != vars.end()) return found->second;
  const auto names = std::views::keys(vars);
  const auto near = nearest(reference.name, std::vector(names.begin(), names.end()));
  at.reject(
      fmt::format("undefined var {}; {}", in_quotes(reference.name),
                  near ? "did you mean " + in_quotes(*near) + "?" : "declare it, with a default, under \"vars\""));
}

Lookup SuiteValues::lookup() const {
  return [this](const Reference& reference, const yaml::Node& at) { return look_up(reference, at); };
}

}  // namespace shakedown::suite
