// Protocol buffer fields, read without a schema and without copying. Malformed bytes throw Damage.
#pragma once

#include <protozero/varint.hpp>

#include <cstdint>
#include <string_view>
#include <vector>

namespace shakedown::evidence::hlo {

struct Field {
  uint32_t number = 0;
  bool is_varint = false;
  uint64_t value = 0;      // of a varint
  std::string_view bytes;  // of any other field

  int64_t integer() const { return static_cast<int64_t>(value); }
};

// One field at a time. Unlike protozero's reader it knows where it stopped, and takes a field of any wire type.
class FieldReader {
 public:
  explicit FieldReader(std::string_view message) : at_(message.data()), end_(message.data() + message.size()) {}

  bool next(Field& field) {
    if (at_ == end_) return false;
    const char* start = at_;
    const uint64_t tag = varint();
    const uint64_t type = tag & 7;
    field.number = static_cast<uint32_t>(tag >> 3);
    field.is_varint = type == 0;
    if (field.number == 0 || (type > 2 && type != 5)) fail(start, "this is not a protocol buffer field");
    field.value = field.is_varint ? varint() : 0;
    const uint64_t size = field.is_varint ? 0 : type == 2 ? varint() : type == 1 ? 8 : 4;
    if (size > static_cast<uint64_t>(end_ - at_)) fail_short(start, size);
    field.bytes = {at_, size};
    at_ += size;
    return true;
  }

  bool at_end() const { return at_ == end_; }
  uint64_t varint() {
    if (at_ != end_ && static_cast<signed char>(*at_) >= 0) return static_cast<uint64_t>(*at_++);
    try {
      return protozero::decode_varint(&at_, end_);
    } catch (const protozero::exception&) {
      fail(at_, "a number is cut off or malformed");
    }
  }

 private:
  [[noreturn]] static void fail(const char* where, const char* reason);
  [[noreturn]] void fail_short(const char* where, uint64_t size) const;

  const char* at_;
  const char* end_;
};

// All fields of a message, by number. It remembers which were asked for, so that none goes unnoticed.
class Message {
 public:
  explicit Message(std::string_view bytes = {});

  bool has(uint32_t number) const { return last(number).number != 0; }
  int64_t integer(uint32_t number) const { return last(number).integer(); }
  std::string_view bytes(uint32_t number) const { return last(number).bytes; }
  Message message(uint32_t number) const { return Message(bytes(number)); }
  // Repeated fields; numbers may be packed or not.
  std::vector<int64_t> integers(uint32_t number) const;
  std::vector<std::string_view> all(uint32_t number) const;

  void ignore(std::initializer_list<uint32_t> numbers) const;
  std::vector<Field> unread() const;

 private:
  template <typename Visit>
  void visit(uint32_t number, Visit each) const;
  // An empty Field if there is none.
  Field last(uint32_t number) const;

  std::vector<Field> fields_;
  mutable std::vector<bool> read_;
};

}  // namespace shakedown::evidence::hlo
