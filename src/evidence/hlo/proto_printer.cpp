#include "evidence/hlo/proto_printer.h"

#include <fmt/format.h>

#include <array>
#include <utility>

#include "evidence/hlo/damage.h"
#include "evidence/hlo/digest.h"
#include "evidence/hlo/scanner.h"
#include "evidence/hlo/shapes.h"

namespace shakedown::evidence::hlo {
namespace {

constexpr std::array<std::string_view, 37> kTypeNames = {
    "invalid",  "pred", "s8",       "s16",           "s32",        "s64",        "u8",      "u16",   "u32",    "u64",
    "f16",      "f32",  "f64",      "tuple",         "opaque",     "c64",        "bf16",    "token", "c128",   "f8e5m2",
    "f8e4m3fn", "s4",   "u4",       "f8e4m3b11fnuz", "f8e5m2fnuz", "f8e4m3fnuz", "s2",      "u2",    "f8e4m3", "f8e3m4",
    "s1",       "u1",   "f4e2m1fn", "f8e8m0fnu",     "buffer",     "f6e3m2fn",   "f6e2m3fn"};

constexpr std::array<std::string_view, 7> kShardingTypes = {"replicated", "maximal", "tuple",    "devices",
                                                            "manual",     "unknown", "unreduced"};

std::string sharding_type(int64_t type) {
  return type >= 0 && std::cmp_less(type, kShardingTypes.size()) ? std::string(kShardingTypes[type])
                                                                 : fmt::format("type{}", type);
}

std::string tiled_sharding(const Message& sharding) {
  std::string text = fmt::format("[{}]", fmt::join(sharding.integers(3), ","));
  const bool is_listed = sharding.integers(9).empty();
  text += is_listed ? fmt::format("{}", fmt::join(sharding.integers(4), ",")) : "<=" + iota_form(sharding, 9, 10);
  if (sharding.integer(6) != 0) text += " last_tile_dim_replicate";
  const std::string last = joined(sharding.integers(8), ", ", sharding_type);
  return last.empty() ? text : text + " last_tile_dims={" + last + '}';
}

}  // namespace

std::string type_name(int64_t type) {
  return type >= 0 && std::cmp_less(type, kTypeNames.size()) ? std::string(kTypeNames[type])
                                                             : fmt::format("type{}", static_cast<uint64_t>(type));
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (character == '"' || character == '\'' || character == '\\') {
      quoted += {'\\', character};
    } else if (character == '\n' || character == '\r' || character == '\t') {
      quoted += character == '\n' ? "\\n" : character == '\r' ? "\\r" : "\\t";
    } else if (byte < ' ' || byte > '~') {
      quoted += fmt::format("\\{:03o}", byte);
    } else {
      quoted += character;
    }
  }
  return quoted + '"';
}

std::string dictionary_or_string(std::string_view text) {
  try {
    return text.starts_with('{') && Scanner(text).bracketed().size() == text.size() ? std::string(text) : quote(text);
  } catch (const Damage&) {
    return quote(text);
  }
}

std::string braced(const std::vector<int64_t>& numbers) { return fmt::format("{{{}}}", fmt::join(numbers, ",")); }

std::string iota_form(const Message& message, uint32_t sizes, uint32_t order) {
  const std::vector<int64_t> transpose = message.integers(order);
  return fmt::format("[{}]{}", fmt::join(message.integers(sizes), ","),
                     std::ranges::is_sorted(transpose) ? "" : fmt::format("T({})", fmt::join(transpose, ",")));
}

std::string ProtoPrinter::unknown(const Message& message, std::string_view prefix) {
  std::string text;
  for (const Field& field : message.unread()) {
    met_unknown_fields_ = true;
    text += fmt::format("{}{}=", prefix, field.number);
    text += field.is_varint ? fmt::format("{}", field.integer()) : fmt::format("#{:016x}", digest_of(field.bytes));
  }
  return text;
}

std::string ProtoPrinter::layout(const Message& layout) {
  std::string rest;
  for (const std::string_view tile : layout.all(6)) {
    const auto print = [](int64_t size) { return size < 0 ? "*" : std::to_string(size); };
    rest += fmt::format("{}({})", rest.empty() ? "T" : "", joined(Message(tile).integers(1), ",", print));
  }
  if (layout.integer(16) > 1) rest += fmt::format("L({})", layout.integer(16));
  if (layout.integer(7) != 0) rest += fmt::format("E({})", layout.integer(7));
  if (layout.integer(8) != 0) rest += fmt::format("S({})", layout.integer(8));
  if (layout.integer(15) != 0) rest += fmt::format("M({})", layout.integer(15));
  const std::vector<int64_t> order = layout.integers(1);
  rest += unknown(layout, " field_");
  if (order.empty() && rest.empty()) return "";
  return fmt::format("{{{}{}{}}}", fmt::join(order, ","), rest.empty() ? "" : ":", rest);
}

std::string ProtoPrinter::shape(std::string_view bytes, int depth) {
  if (depth > kMostShapeDepth) throw Damage::in(bytes, "tuples are nested too deeply");
  const Message message(bytes);
  const std::string type = type_name(message.integer(2));
  std::vector<std::string> parts;
  if (type == "tuple" || type == "buffer") {
    for (const std::string_view element : message.all(4)) parts.push_back(shape(element, depth + 1));
    return fmt::format("{}({})", type == "tuple" ? "" : "b", join(parts, ", "));
  }
  const std::vector<int64_t> dynamic = message.integers(6);
  for (const int64_t size : message.integers(3)) {
    const bool bounded = parts.size() < dynamic.size() && dynamic[parts.size()] != 0;
    parts.push_back(size < 0 ? "?" : fmt::format("{}{}", bounded ? "<=" : "", size));
  }
  std::string placed = layout(message.message(5));
  if (const std::string rest = unknown(message, " shape_field_"); !rest.empty()) {
    placed = (placed.empty() ? "{" : placed.substr(0, placed.size() - 1)) + ':' + rest + '}';
  }
  return fmt::format("{}[{}]{}", type, join(parts, ","), placed);
}

std::string ProtoPrinter::sharding(std::string_view bytes, int depth) {
  if (depth > kMostShapeDepth) throw Damage::in(bytes, "shardings are nested too deeply");
  const Message message(bytes);
  message.ignore({2, 7});
  std::string text = sharding_type(message.integer(1));
  if (text == "tuple") {
    text = joined(message.all(5), ", ", [&](std::string_view element) { return sharding(element, depth + 1); });
  } else if (text == "maximal") {
    message.ignore({3});
    text += fmt::format(" device={}", fmt::join(message.integers(4), ","));
  } else if (text == "devices") {
    text += '=' + tiled_sharding(message);
  }
  const int64_t group = message.integer(12);
  const bool like = message.integer(13) != 0;
  if (message.integer(11) != 0) text += fmt::format(" {} {}", like ? "shard_like" : "shard_as", group);
  return '{' + text + unknown(message, " field_") + '}';
}

std::string ProtoPrinter::frontend_attributes(std::string_view bytes) {
  std::vector<std::pair<std::string_view, std::string_view>> entries;
  for (const std::string_view entry : Message(bytes).all(1)) {
    const Message pair(entry);
    entries.emplace_back(pair.bytes(1), pair.bytes(2));
  }
  std::ranges::sort(entries);
  const auto print = [](const auto& entry) {
    return fmt::format("{}={}", entry.first, dictionary_or_string(entry.second));
  };
  return entries.empty() ? "" : ", frontend_attributes={" + joined(entries, ",", print) + '}';
}

}  // namespace shakedown::evidence::hlo
