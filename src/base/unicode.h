// Bytes to UTF-8 text, by ICU, and the characters of such text, by utf8proc.
#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace shakedown {

// What bytes are taken for when they are not Unicode.
enum class Legacy { unchanged, latin1 };

// UTF-8 or UTF-16, with or without a byte-order mark, or UTF-32 with one, as UTF-8 without one.
std::string decode_text(std::string_view bytes, Legacy legacy = Legacy::unchanged);

// decode_text() for a file that comes in pieces, which may be cut anywhere after its `start`.
class TextDecoder {
 public:
  explicit TextDecoder(std::string_view start, Legacy legacy = Legacy::unchanged);
  ~TextDecoder();

  // If not, the file can be used as it is.
  bool changes_bytes() const;
  // Valid until the next call, and as long as `piece`. Empty if the piece completes no character.
  std::string_view decode(std::string_view piece);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Files that were joined or quoted have byte-order marks in the middle. These take off the one that the text starts
// with, and all of them.
std::string_view after_mark(std::string_view text);
std::string without_marks(std::string_view text);

struct Character {
  char32_t code = 0;
  size_t length = 0;  // in bytes; 0: not valid UTF-8
};
Character first_character(std::string_view text);
void append_character(std::string& text, char32_t code);
// In a terminal: 2 for 漢, 0 for a combining accent.
size_t columns_of(char32_t code);
// The same for all cases of a letter, in any script: σ for Σ, σ and ς.
char32_t without_case(char32_t code);

}  // namespace shakedown
