#include "evidence/hlo/wire.h"

#include <fmt/core.h>

#include "evidence/hlo/damage.h"

namespace shakedown::evidence::hlo {

void FieldReader::fail(const char* where, const char* reason) { throw Damage(where, reason); }

void FieldReader::fail_short(const char* where, uint64_t size) const {
  throw Damage(where, fmt::format("cut off or damaged: a field of {} bytes has only {} left", size, end_ - at_));
}

Message::Message(std::string_view bytes) {
  FieldReader reader(bytes);
  for (Field field; reader.next(field);) fields_.push_back(field);
  read_.resize(fields_.size());
}

template <typename Visit>
void Message::visit(uint32_t number, Visit each) const {
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i].number != number) continue;
    read_[i] = true;
    each(fields_[i]);
  }
}

Field Message::last(uint32_t number) const {
  Field found;
  visit(number, [&](const Field& field) { found = field; });
  return found;
}

std::vector<int64_t> Message::integers(uint32_t number) const {
  std::vector<int64_t> numbers;
  visit(number, [&](const Field& field) {
    if (field.is_varint) numbers.push_back(field.integer());
    for (FieldReader packed(field.bytes); !packed.at_end();) numbers.push_back(static_cast<int64_t>(packed.varint()));
  });
  return numbers;
}

std::vector<std::string_view> Message::all(uint32_t number) const {
  std::vector<std::string_view> values;
  visit(number, [&](const Field& field) { values.push_back(field.bytes); });
  return values;
}

void Message::ignore(std::initializer_list<uint32_t> numbers) const {
  for (const uint32_t number : numbers) has(number);
}

std::vector<Field> Message::unread() const {
  std::vector<Field> fields;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (!read_[i]) fields.push_back(fields_[i]);
  }
  return fields;
}

}  // namespace shakedown::evidence::hlo
