#include "evidence/log/reader.h"

#include <fmt/core.h>

#include "base/escape.h"
#include "evidence/log/export.h"

namespace shakedown::evidence {

Doubt doubt_of_input(const FoundFile& file, const Input& input) {
  return {DoubtKind::unread_file,
          printable_line(fmt::format("{} {}", file.name, input.problem())),
          file.name,
          0,
          {.anything = file.role == FileRole::log || is_named_as_evidence(file.name)}};
}

Read<bool> read_log(const FoundFile& file, Input& input, LineScanner& scanner) {
  const bool binary = looks_binary(input.head());
  const bool empty = input.head().empty();
  const bool named_as_log = file.name.ends_with(".log") || file.name.ends_with(".out") || file.name.ends_with(".err");
  const bool is_text = file.named || is_named_as_evidence(file.name);
  // Where a tar file has its magic number.
  constexpr size_t kTarMagic = 257;
  if (input.head().size() > kTarMagic && input.head().substr(kTarMagic).starts_with("ustar") && !file.named)
    return {false, {doubt_at(DoubtKind::unread_file, file.name, 0, "this is an archive, which was not read")}};
  if (binary && !is_text) return {false, input.problem().empty() ? Doubts() : Doubts{doubt_of_input(file, input)}};

  Doubts doubts;
  if (is_log_export(input.head())) {
    if (const int64_t line = read_log_export(input, scanner)) {
      doubts.push_back(doubt_at(DoubtKind::unread_line, file.name, line,
                                "this entry is damaged or cut off; the others were read", {.anything = true}));
    }
  } else {
    for (auto bytes = input.next(); !bytes.empty(); bytes = input.next()) scanner.feed(bytes);
  }
  scanner.finish();
  if (!input.problem().empty()) {
    doubts.push_back(doubt_of_input(file, input));
  } else if (empty && (file.named || (named_as_log && file.role == FileRole::log))) {
    doubts.push_back({DoubtKind::unread_file, printable_line(file.name + " is empty"), file.name});
  } else if (is_text && (binary || scanner.first_binary_line() != 0)) {
    doubts.push_back(doubt_at(DoubtKind::unread_line, file.name, binary ? 1 : scanner.first_binary_line(),
                              "binary data; the text around it was read"));
  }
  return {true, std::move(doubts)};
}

}  // namespace shakedown::evidence
