// Stacks as they are once `extends` and the suite's `registry` have been applied, and with those that they are built
// on.
#include <algorithm>
#include <set>

#include "base/text.h"
#include "suite/document/document.h"
#include "suite/document/values.h"
#include "suite/keys/fields.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

constexpr size_t kMostAncestors = 100;

yaml::Node make_list(const yaml::Place& place, std::vector<yaml::Node> items) {
  return yaml::Node(std::make_shared<yaml::Node::Data>(
      yaml::Node::Data{.kind = yaml::Node::Kind::list, .place = place, .items = std::move(items)}));
}

bool names_packages(std::string_view key) {
  return key == "pip" || key == "git" || key == "conda" || key == "constraints" || key == "overrides";
}

bool is_stack_list(std::string_view key) {
  return names_packages(key) || key == "requirements" || key == "indexes" || key == "channels" || key == "imports" ||
         key == "waive";
}

// The package that an entry is for; for a path or an option, all of its text.
std::string package_named_by(std::string_view key, const yaml::Node& item) {
  std::string text;
  if (key == "git") {
    const yaml::Node* name = item.is_map() ? item.find("name") : nullptr;
    const yaml::Node* url = item.is_map() ? item.find("url") : &item;
    if (url != nullptr) text = fs::path(url->text("a git source's URL")).filename().replace_extension();
    if (name != nullptr) text = name->text("\"name\"");
  } else {
    text = item.text("each item of " + in_quotes(key));
  }
  const std::string name = text.substr(0, text.find_first_of(" <>=!~[;@"));
  if (name.empty() || !names_packages(key) || name.starts_with('-') || name.find_first_of("/$") != std::string::npos)
    return text;
  return replace_all(replace_all(lower(name), "_", "-"), ".", "-");
}

std::vector<yaml::Node> entries_under(const yaml::Node& stack, std::string_view key) {
  const yaml::Node* value = stack.find(key);
  if (value == nullptr || value->is_null()) return {};
  return value->is_list() ? value->items() : std::vector{*value};
}

yaml::Node joined_list(const yaml::Entry& entry, const yaml::Node& parent, const yaml::Node& child) {
  const std::string& key = entry.name();
  std::set<std::string> replaced;
  for (const std::string& rival :
       key == "pip" || key == "git" ? std::vector<std::string>{"pip", "git"} : std::vector{key}) {
    for (const yaml::Node& item : entries_under(child, rival)) replaced.insert(package_named_by(rival, item));
  }
  std::vector<yaml::Node> items = entries_under(parent, key);
  std::erase_if(items, [&](const yaml::Node& item) { return replaced.contains(package_named_by(key, item)); });
  const std::vector<yaml::Node> own = entries_under(child, key);
  items.insert(key == "indexes" || key == "channels" ? items.begin() : items.end(), own.begin(), own.end());
  return make_list(entry.value.place(), std::move(items));
}

yaml::Node inherit(const yaml::Node& parent, const yaml::Node& child) {
  std::vector<yaml::Entry> entries = merged(parent, child).entries();
  // Two images cannot have one tag.
  if (child.find("publish") == nullptr)
    std::erase_if(entries, [](const yaml::Entry& entry) { return entry.name() == "publish"; });
  for (yaml::Entry& entry : entries) {
    if (is_stack_list(entry.name())) entry.value = joined_list(entry, parent, child);
    if (entry.name() != "setup" || parent.find("setup") == nullptr || child.find("setup") == nullptr) continue;
    std::vector<yaml::Node> scripts = entries_under(parent, "setup");
    for (const yaml::Node& script : entries_under(child, "setup")) scripts.push_back(script);
    entry.value = make_list(entry.value.place(), std::move(scripts));
  }
  return make_map(child.place(), std::move(entries));
}

yaml::Node with_ancestors(const Document& document, const yaml::Entry& stack, std::vector<std::string> chain) {
  check_stack_keys(stack);
  const yaml::Node* written = stack.value.is_map() ? stack.value.find("extends") : nullptr;
  if (written == nullptr) return stack.value;
  const yaml::Node name = expand(*written, document.values.lookup());
  document.stacks.require(name);
  if (name.text() == kSystemStack) name.reject(R"(the stack "system" is whatever is on PATH, and cannot be extended)");
  chain.push_back(stack.name());
  if (std::ranges::count(chain, name.text()) > 0) {
    name.reject("\"extends\" forms a cycle: " + join(chain, " -> ") + " -> " + name.text() + "; remove one of them");
  }
  if (chain.size() > kMostAncestors)
    name.reject("more than " + count_of(kMostAncestors, "stack") + " extend one another; join some");
  const yaml::Node parent = with_ancestors(document, *document.stacks.find(name.text()), std::move(chain));
  return parent.is_map() ? inherit(parent, stack.value) : stack.value;
}

yaml::Node with_entry(const yaml::Node& map, const yaml::Entry& entry) {
  std::vector<yaml::Entry> entries = map.entries();
  std::ranges::find(entries, entry.name(), &yaml::Entry::name)->value = entry.value;
  return make_map(map.place(), std::move(entries));
}

// Only a job's own stack is checked for a var that comes by the matrix.
void reject_matrix_in_setup(const yaml::Node& stack) {
  const yaml::Node* setup = stack.is_map() ? stack.find("setup") : nullptr;
  if (setup == nullptr) return;
  for_each_reference(*setup, [&](const Reference& reference) {
    if (reference.kind == Reference::Kind::matrix)
      setup->reject(R"(the "setup" of a stack that another is built on cannot use the matrix; pass it through "env")");
  });
}

// A build argument {stack: NAME} becomes {stack: {NAME: definition}}. `count` is of all that were put in so.
yaml::Node derived_stack(const Document& document, const yaml::Entry& stack, std::vector<std::string> chain,
                         size_t& count) {
  yaml::Node value = with_ancestors(document, stack, {});
  if (!value.is_map()) return value;
  if (document.registry && (value.find("image") != nullptr || value.find("containerfile") != nullptr))
    value = merged(make_map(value.place(), {*document.registry}), value);
  const auto written = std::ranges::find(value.entries(), "build_args", &yaml::Entry::name);
  if (written == value.entries().end()) return value;
  chain.push_back(stack.name());
  yaml::Entry arguments = *written;
  for (const yaml::Entry& argument : written->value.entries(R"("build_args")")) {
    if (!argument.value.is_map()) continue;
    argument.value.allow_keys({"stack"}, "in a build argument");
    const yaml::Node name = expand(argument.value.at("stack"), document.values.lookup());
    document.stacks.require(name);
    if (name.text() == kSystemStack) name.reject(R"(the stack "system" has no image to build on)");
    if (std::ranges::count(chain, name.text()) > 0)
      name.reject("these stacks are built on one another: " + join(chain, " -> ") + " -> " + name.text());
    if (++count > kMostAncestors) name.reject("a stack is built on more than " + count_of(kMostAncestors, "other"));
    const yaml::Node below = derived_stack(document, *document.stacks.find(name.text()), chain, count);
    reject_matrix_in_setup(below);
    const yaml::Entry filled{argument.value.entries()[0].key, make_map(name.place(), {{name, below}})};
    arguments.value = with_entry(arguments.value, {argument.key, with_entry(argument.value, filled)});
  }
  return with_entry(value, arguments);
}

}  // namespace

Definitions derive_stacks(const Document& document) {
  Definitions derived("stack", kSystemStack);
  for (const yaml::Entry& stack : document.stacks.all()) {
    size_t count = 0;
    derived.add({stack.key, derived_stack(document, stack, {}, count)});
  }
  return derived;
}

}  // namespace shakedown::suite
