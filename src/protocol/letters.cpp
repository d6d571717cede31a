#include "protocol/letters.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>

#include "protocol/posix.h"

namespace shakedown::protocol {

std::vector<Letter> letters_in(const std::string& folder) {
  std::vector<Letter> letters;
  for (const std::string& name : list_folder(folder)) {
    const auto parts = fields_of(name, '.');
    if (parts.size() != 4 || parts[3] != "letter") continue;
    letters.push_back({std::string(parts[1]), leading_number(parts[0]), leading_number(parts[2]),
                       std::string(folder).append("/").append(name)});
  }
  std::ranges::sort(letters);
  return letters;
}

// NUMBER.SESSION.SIZE.letter, so that a carrier which goes by name takes each session's in turn.
bool write_letter(const std::string& folder, const std::string& session, int64_t number, std::string_view bytes) {
  constexpr int64_t kTenDigits = 10'000'000'000;
  const std::string name =
      std::to_string(kTenDigits + number).substr(1) + "." + session + "." + std::to_string(bytes.size());
  return replace_file(folder + "/" + name + ".letter", bytes);
}

std::optional<std::string> take_letter(const Letter& letter) {
  struct stat status{};
  const bool plain = lstat(letter.path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  if (!plain || status.st_size > static_cast<int64_t>(kBytesInLetter)) return std::nullopt;
  std::string bytes = read_text(letter.path);
  if (std::ssize(bytes) != letter.size) return std::nullopt;
  unlink(letter.path.c_str());
  return bytes;
}

std::optional<std::string> under_pad(std::string_view bytes, std::string_view pad) {
  if (pad.size() < 2 * bytes.size()) return std::nullopt;
  std::string result(bytes);
  const char* digits = pad.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): its size is checked above
  for (char& byte : result) {
    unsigned char key = 0;
    std::from_chars(digits, digits + 2, key, 16);
    byte = static_cast<char>(byte ^ key);
    digits += 2;
  }
  return result;
}

}  // namespace shakedown::protocol
