// The `events` of a format: lines that tell of a save, a restore, compiling or a start.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml.h"
#include "model/timeline.h"

namespace re2 {
class RE2;
}

namespace shakedown::evidence {

enum class EventPhase { ends, begins, stored };

struct EventRule {
  EventKind kind = EventKind::save;
  EventPhase phase = EventPhase::ends;
  std::string match;
  std::vector<std::shared_ptr<const re2::RE2>> patterns;  // the first must match, and the others may add to it
  std::string example;
};

// Throws an InputError with the place.
EventRule read_event_rule(const yaml::Node& node, const std::string& where);
// What the line says, if it is the rule's. Without its place.
std::optional<CheckpointEvent> parse_event(const EventRule& rule, std::string_view text);

}  // namespace shakedown::evidence
