#include "evidence/profile/plane.h"

#include <algorithm>

namespace shakedown::evidence::profile {
namespace {

Line read_line(std::string_view message, const std::function<void(std::string_view)>& done_with) {
  Line line{.message = message};
  stream_fields(message, done_with, [&](const hlo::Field& field) {
    if (field.number == 2) line.name = field.bytes;
    if (field.number == 3) line.timestamp_ns = field.integer();
  });
  return line;
}

}  // namespace

Plane::Plane(std::string_view message, const std::function<void(std::string_view)>& done_with) {
  stream_fields(message, done_with, [&](const hlo::Field& field) {
    if (field.number == 2) name_ = field.bytes;
    if (field.number == 3) lines_.push_back(read_line(field.bytes, done_with));
    if (field.number != 4 && field.number != 5) return;
    const hlo::Message entry(field.bytes);
    const hlo::Message value = entry.message(2);
    const auto id = static_cast<uint64_t>(entry.integer(1));
    if (field.number == 4) kinds_[id] = {value.bytes(2), value.bytes(4), entry.bytes(2)};
    if (field.number == 5) stat_kinds_[id] = {value.bytes(2), enum_named<Stat>(value.bytes(2)).value_or(Stat::other)};
  });
}

EventKind Plane::kind(uint64_t id) const {
  const auto found = kinds_.find(id);
  return found == kinds_.end() ? EventKind() : found->second;
}

Event Plane::read_event(std::string_view message, Stats* stats) const {
  Event event;
  hlo::FieldReader reader(message);
  for (hlo::Field field; reader.next(field);) {
    if (field.number == 1) event.kind = field.value;
    if (field.number == 2) event.offset_ps = static_cast<double>(field.integer());
    if (field.number == 3) event.duration_ps = static_cast<double>(std::max<int64_t>(field.integer(), 0));
    if (field.number == 4 && stats != nullptr) read_stat(field.bytes, *stats);
  }
  return event;
}

Stats Plane::stats_of(const EventKind& kind) const {
  Stats stats;
  for (const std::string_view stat : hlo::Message(kind.message).all(5)) read_stat(stat, stats);
  return stats;
}

void Plane::read_stat(std::string_view message, Stats& stats) const {
  uint64_t id = 0;
  hlo::Field value;
  hlo::FieldReader reader(message);
  for (hlo::Field field; reader.next(field);) {
    if (field.number == 1) {
      id = field.value;
    } else {
      value = field;
    }
  }
  const auto found = stat_kinds_.find(id);
  const Stat stat = found == stat_kinds_.end() ? Stat::other : found->second.stat;
  if (stat == Stat::hlo_op) stats.operation = value;
  if (stat == Stat::hlo_module) stats.module = value;
  if (stat == Stat::program_id) stats.program = value;
  if (stat == Stat::hlo_category) stats.category = value;
  if (stat == Stat::hlo_proto) stats.proto = value.bytes;
  if (stat == Stat::run_id) stats.run = value.value;
  if (stat == Stat::device_ordinal) stats.device = value.value;
}

std::string Plane::text(const hlo::Field& value) const {
  constexpr uint32_t kReference = 7;
  if (value.number != kReference) return value.is_varint ? std::to_string(value.value) : std::string(value.bytes);
  const auto found = stat_kinds_.find(value.value);
  return found == stat_kinds_.end() ? "" : std::string(found->second.name);
}

}  // namespace shakedown::evidence::profile
