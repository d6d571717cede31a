#include "evidence/events/event_rules.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>

#include "base/text.h"
#include "evidence/log/scanner.h"

namespace shakedown::evidence {
namespace {

size_t event_choice(const yaml::Node& node, std::string_view key, const std::vector<std::string>& names) {
  const auto found = std::ranges::find(names, node.text(key));
  if (found == names.end())
    node.reject(fmt::format("unknown {} \"{}\"{}", key, node.text(), suggest(node.text(), names)));
  return found - names.begin();
}

std::shared_ptr<const RE2> event_pattern(const yaml::Node& node, const std::string& text) {
  auto pattern = std::make_shared<RE2>(text, RE2::Quiet);
  if (!pattern->ok()) node.reject("this pattern is not a valid RE2 expression: " + pattern->error());
  const std::vector<std::string> known = {"step", "directory", "seconds", "milliseconds", "stored", "emergency"};
  for (const auto& [name, group] : pattern->NamedCapturingGroups()) {
    if (std::ranges::count(known, name) == 0)
      node.reject(fmt::format("an event has no group \"{}\"{}", name, suggest(name, known)));
  }
  return pattern;
}

void take_event_group(const std::string& name, std::string_view text, CheckpointEvent& event) {
  constexpr double kMostSeconds = 1e7;
  constexpr size_t kMostDirectoryBytes = 1000;
  if (name == "step") {
    event.step = parse_int(text);
    if (event.step < 0) event.step.reset();
  } else if (name == "directory") {
    event.directory = text.substr(0, kMostDirectoryBytes);
  } else if (name == "stored") {
    event.stored = true;
  } else if (name == "emergency") {
    event.emergency = true;
  } else if (const auto number = parse_double(text); number >= 0.0 && number < kMostSeconds) {
    event.seconds = name == "seconds" ? *number : *number / 1000;
  }
}

}  // namespace

EventRule read_event_rule(const yaml::Node& node, const std::string& where) {
  node.allow_keys({"kind", "phase", "match", "pattern", "example"}, where);
  EventRule rule{.kind = static_cast<EventKind>(
                     event_choice(node.at("kind"), "kind", names_from(EventKind::save, EventKind::restart))),
                 .match = node.at("match").text("match")};
  if (rule.match.empty() || rule.match.size() > kLineOverlap || rule.match.find_first_of("\r\n") != std::string::npos)
    node.at("match").reject(fmt::format("match must be text on one line, of 1 to {} bytes", kLineOverlap));
  if (const yaml::Node* phase = node.find("phase"))
    rule.phase = static_cast<EventPhase>(event_choice(*phase, "phase", {"ends", "begins", "stored"}));
  if (const yaml::Node* example = node.find("example")) rule.example = example->text("example");
  if (const yaml::Node* patterns = node.find("pattern")) {
    for (const std::string& text : patterns->texts("pattern")) rule.patterns.push_back(event_pattern(*patterns, text));
  }
  return rule;
}

std::optional<CheckpointEvent> parse_event(const EventRule& rule, std::string_view text) {
  if (!contains(text, rule.match)) return std::nullopt;
  CheckpointEvent event{
      .kind = rule.kind == EventKind::restore ? CheckpointEvent::Kind::restore : CheckpointEvent::Kind::save,
      .stored = rule.phase == EventPhase::stored};
  for (const auto& pattern : rule.patterns) {
    std::vector<re2::StringPiece> groups(pattern->NumberOfCapturingGroups() + 1);
    if (!pattern->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, groups.data(),
                        static_cast<int>(groups.size()))) {
      if (&pattern == rule.patterns.data()) return std::nullopt;
      continue;
    }
    for (const auto& [name, group] : pattern->NamedCapturingGroups()) {
      if (!groups[group].empty()) take_event_group(name, {groups[group].data(), groups[group].size()}, event);
    }
  }
  return event;
}

}  // namespace shakedown::evidence
