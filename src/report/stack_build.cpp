#include "report/stack_build.h"

#include <fmt/core.h>

#include "base/escape.h"
#include "base/json.h"
#include "base/json_parts.h"
#include "base/text.h"
#include "model/change.h"
#include "report/run/wording.h"

namespace shakedown::report {
namespace {

std::vector<Change> moved_packages(const BuiltStack& built) {
  if (!built.before || built.prepared.failure) return {};
  return changes_in(ChangeKind::package, *built.before, built.prepared.packages);
}

std::string built_stack_text(const BuiltStack& built, const Terminal& terminal) {
  constexpr size_t kLongest = 4000;
  const PreparedStack& prepared = built.prepared;
  std::string target = built.platform;
  for (const std::string& extra : built.extras) target += ", " + extra;
  std::string text = fmt::format(
      "{} {} ({})", prepared.failure ? terminal.paint(Ink::red, "failed") : terminal.paint(Ink::green, "built "),
      terminal.paint(Ink::bold, printable_line(built.name)), printable_line(target));
  const auto add_line = [&](std::string_view line) { text += "       " + printable_line(line, kLongest) + "\n"; };
  if (const auto& failure = prepared.failure) {
    text += fmt::format(": {}\n", name_of(failure->cause));
    add_line(failure->text);
    add_line(failure->hint);
    if (!failure->file.empty()) add_line(place_text(failure->file, failure->line));
    return text;
  }
  text += fmt::format(": {}, lock {} in {}\n", count_of(prepared.packages.size(), "package"), prepared.lock,
                      printable_line(fs::proximate(built.lock_file).native()));
  if (!prepared.image.empty()) add_line(prepared.image);
  for (const Change& change : moved_packages(built)) {
    add_line(fmt::format("{} {} -> {}", change.name, change.before.value_or("none"), change.after.value_or("none")));
  }
  return text;
}

}  // namespace

std::string built_stacks_text(const std::vector<BuiltStack>& stacks, const Terminal& terminal) {
  std::string text;
  for (const BuiltStack& built : stacks) text += built_stack_text(built, terminal);
  return text;
}

Json built_stacks_json(const std::vector<BuiltStack>& stacks) {
  Json list = Json::array();
  for (const BuiltStack& built : stacks) {
    const PreparedStack& prepared = built.prepared;
    list.push_back({{"name", built.name},
                    {"platform", built.platform},
                    {"extras", built.extras},
                    {"lock", or_null(prepared.lock)},
                    {"lock_file", or_null(built.lock_file.native())},
                    {"folder", or_null(prepared.folder.native())},
                    {"image", or_null(prepared.image)},
                    {"packages", prepared.packages},
                    {"changed", moved_packages(built)},
                    {"failure", prepared.failure ? Json(prepared.failure->as_failure()) : Json()},
                    {"warnings", prepared.warnings}});
  }
  return {{"stacks", list}};
}

}  // namespace shakedown::report
