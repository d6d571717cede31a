// A stream of bytes as numbered files, for a launcher and a pod that have only a folder or a bucket in common. Letters
// may arrive late, twice or out of order. Each connection is a session, which the launcher opens with its letter 0 and
// the pod ends with an empty one.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::protocol {

inline constexpr size_t kBytesInLetter = size_t{4} << 20;
// Matches the names of letters, and not those of their drafts.
inline constexpr const char* kLetterGlob = "*.letter";
// In a pod: random hexadecimal digits, which keep secrets from whoever can only read the letters.
inline constexpr const char* kPadVariable = "SHAKEDOWN_PAD";

struct Letter {
  std::string session;
  int64_t number = 0;
  int64_t size = 0;
  std::string path;

  auto operator<=>(const Letter&) const = default;
};

// By session and number.
std::vector<Letter> letters_in(const std::string& folder);
// Returns false with errno set.
bool write_letter(const std::string& folder, const std::string& session, int64_t number, std::string_view bytes);
// Reads and removes it. None while only a part of it is there.
std::optional<std::string> take_letter(const Letter& letter);

// Seals, or opens again. None if the pad has fewer than two digits for each byte.
std::optional<std::string> under_pad(std::string_view bytes, std::string_view pad);

}  // namespace shakedown::protocol
