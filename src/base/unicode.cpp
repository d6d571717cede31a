#include "base/unicode.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "base/error.h"

// Takes the place of ICU's 31 MB of tables, as its own "stubdata" does: its detector and these converters use none.
extern "C" {
alignas(16) extern const std::array<char, 64> U_ICUDATA_ENTRY_POINT{};
}

namespace shakedown {
namespace {

void check_icu(UErrorCode status) {
  if (U_FAILURE(status)) throw SystemError(fmt::format("cannot decode text: {}", u_errorName(status)));
}

// Only ICU's confident matches of Unicode count. Its best match alone would misread files: it rates any text at least
// 10 as UTF-16, English in UTF-8 up to 98 as Latin-1, and the zeros that a log's rotation leaves 100 as UTF-32.
std::string_view charset_of(std::string_view bytes, Legacy legacy) {
  constexpr int32_t kConfident = 50;
  // ICU tells UTF-16 by a file's first 30 bytes, and only telling UTF-8 from Latin-1 needs the rest.
  bytes = bytes.substr(0, legacy == Legacy::latin1 ? INT32_MAX : 32);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.empty() ? "" : bytes.data(), static_cast<int32_t>(bytes.size()), &status);
  check_icu(status);
  int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const std::string_view name = ucsdet_getName(match, &status);
    const bool counts = name.starts_with("UTF-32") ? after_mark(bytes) != bytes : name.starts_with("UTF");
    if (counts && ucsdet_getConfidence(match, &status) >= kConfident) return name;
  }
  return legacy == Legacy::latin1 ? "ISO-8859-1" : "UTF-8";
}

}  // namespace

struct TextDecoder::State {
  size_t mark = 0;                   // how many bytes of it are still to be skipped
  icu::LocalUConverterPointer from;  // none for UTF-8, which is handed on uncopied and unchecked
  icu::LocalUConverterPointer to;
  std::string text;
};

TextDecoder::TextDecoder(std::string_view start, Legacy legacy) : state_(std::make_unique<State>()) {
  state_->mark = start.size() - after_mark(start).size();
  const std::string charset(charset_of(start, legacy));
  if (charset == "UTF-8") return;
  UErrorCode status = U_ZERO_ERROR;
  state_->from.adoptInstead(ucnv_open(charset.c_str(), &status));
  state_->to.adoptInstead(ucnv_open("UTF-8", &status));
  check_icu(status);
}

TextDecoder::~TextDecoder() = default;

bool TextDecoder::changes_bytes() const { return state_->mark > 0 || state_->from.isValid(); }

std::string_view TextDecoder::decode(std::string_view piece) {
  auto& [mark, from, to, text] = *state_;
  piece.remove_prefix(std::min(std::exchange(mark, 0), piece.size()));
  if (from.isNull() || piece.empty()) return piece;
  // With room for the character that the last piece began, so that nothing stays behind in the pivot.
  text.resize(2 * piece.size() + 8);
  std::array<UChar, 1024> pivot;
  UChar* pivot_read = pivot.data();
  UChar* pivot_written = pivot.data();
  const char* read = piece.data();
  char* written = text.data();
  UErrorCode status = U_ZERO_ERROR;
  ucnv_convertEx(to.getAlias(), from.getAlias(), &written, text.data() + text.size(), &read, read + piece.size(),
                 pivot.data(), &pivot_read, &pivot_written, pivot.data() + pivot.size(), false, false, &status);
  check_icu(status);
  return {text.data(), written};
}

std::string decode_text(std::string_view bytes, Legacy legacy) {
  return std::string(TextDecoder(bytes, legacy).decode(bytes));
}

std::string_view after_mark(std::string_view text) {
  // ICU also knows the mark of UTF-7, which is ordinary text.
  if (text.empty() || U8_IS_SINGLE(text[0])) return text;
  int32_t length = 0;
  UErrorCode status = U_ZERO_ERROR;
  const std::string_view start = text.substr(0, 4);
  ucnv_detectUnicodeSignature(start.data(), static_cast<int32_t>(start.size()), &length, &status);
  return text.substr(length);
}

std::string without_marks(std::string_view text) {
  std::string rest;
  while (!text.empty()) {
    const size_t mark = text.size() - after_mark(text).size();
    if (mark == 0) rest += text[0];
    text.remove_prefix(std::max<size_t>(mark, 1));
  }
  return rest;
}

Character first_character(std::string_view text) {
  utf8proc_int32_t code = 0;
  const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &code);
  return length > 0 ? Character{static_cast<char32_t>(code), static_cast<size_t>(length)} : Character{};
}

void append_character(std::string& text, char32_t code) {
  std::array<uint8_t, 4> bytes{};
  text.append(bytes.begin(), bytes.begin() + utf8proc_encode_char(static_cast<int32_t>(code), bytes.data()));
}

size_t columns_of(char32_t code) { return utf8proc_charwidth(static_cast<int32_t>(code)); }

char32_t without_case(char32_t code) {
  return static_cast<char32_t>(utf8proc_tolower(utf8proc_toupper(static_cast<int32_t>(code))));
}

}  // namespace shakedown
