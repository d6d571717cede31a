// Prints the messages of xla_data.proto and hlo.proto as XLA prints them in HLO text.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "evidence/hlo/wire.h"

namespace shakedown::evidence::hlo {

// XLA's name for a PrimitiveType.
std::string type_name(int64_t type);
// In double quotes, with C escapes.
std::string quote(std::string_view text);
// Quoted, unless it is one balanced "{...}".
std::string dictionary_or_string(std::string_view text);
// "{1,2,3}".
std::string braced(const std::vector<int64_t>& numbers);
// "[2,4]T(1,0)", from these two fields.
std::string iota_form(const Message& message, uint32_t sizes, uint32_t order);

template <typename Items, typename Print>
std::string joined(const Items& items, std::string_view separator, Print print) {
  std::vector<std::string> parts(items.size());
  std::ranges::transform(items, parts.begin(), print);
  return join(parts, separator);
}

class ProtoPrinter {
 public:
  std::string shape(std::string_view bytes, int depth = 0);
  std::string literal(std::string_view bytes, int depth = 0);
  std::string sharding(std::string_view bytes, int depth = 0);
  std::string frontend_attributes(std::string_view bytes);
  // Each as ", key=value": all that says what an instruction computes, but for operands and called computations.
  std::string attributes(const Message& instruction, std::string_view opcode, int64_t first_operand_type);
  // The fields that nothing has asked for, each as `prefix`, its number, "=" and its value.
  std::string unknown(const Message& message, std::string_view prefix);

  void set_payloads(std::vector<std::string_view> payloads) { payloads_ = std::move(payloads); }
  bool met_unknown_fields() const { return met_unknown_fields_; }

 private:
  friend class AttributePrinter;

  std::string layout(const Message& layout);

  std::vector<std::string_view> payloads_;
  bool met_unknown_fields_ = false;
};

}  // namespace shakedown::evidence::hlo
