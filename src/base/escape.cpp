#include "base/escape.h"

#include <algorithm>

#include "base/text.h"
#include "base/unicode.h"

namespace shakedown {
namespace {

// Controls, what XML forbids, and the overrides that reverse how the rest of a line reads.
bool is_unsafe(char32_t code) {
  if (code == '\n' || code == '\t') return false;
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || code == 0xFFFE || code == 0xFFFF ||
         (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
}

// The length of the colour or cursor sequence that `bytes` starts with, or 0.
size_t control_sequence_length(std::string_view bytes) {
  if (!bytes.starts_with("\x1b[")) return 0;
  size_t end = 2;
  while (end < bytes.size() && bytes[end] >= 0x20 && bytes[end] <= 0x3F) ++end;
  return end < bytes.size() && bytes[end] >= 0x40 && bytes[end] <= 0x7E ? end + 1 : 0;
}

// Would a spreadsheet compute it, or turn it into a number and lose digits, as with the commit 1234e56?
bool needs_guard(std::string_view text) {
  text.remove_prefix(std::min(text.size(), text.find_first_not_of('\'')));
  if (text.empty()) return false;
  const std::string_view start = trim(text).substr(0, 1);
  return contains("\t\r\n", text.substr(0, 1)) || (!start.empty() && contains("=+-@", start)) ||
         text.find_first_not_of("0123456789eE") == std::string_view::npos;
}

}  // namespace

std::string printable(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
    if (const size_t length = std::ranges::find_if_not(bytes, is_plain) - bytes.begin()) {
      text += bytes.substr(0, length);
      bytes.remove_prefix(length);
      continue;
    }
    if (const size_t length = control_sequence_length(bytes)) {
      bytes.remove_prefix(length);
      continue;
    }
    const Character next = first_character(bytes);
    if (next.code == '\r') {
      if (bytes.size() > 1 && bytes[1] != '\n' && bytes[1] != '\r') text += ' ';
    } else if (next.length == 0 || is_unsafe(next.code)) {
      text += "\uFFFD";
    } else {
      text += bytes.substr(0, next.length);
    }
    bytes.remove_prefix(std::max<size_t>(next.length, 1));
  }
  return text;
}

std::string printable_line(std::string_view bytes, size_t most) {
  std::string text = printable(bytes);
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  size_t last_kept = 0;
  for (size_t at = 0, characters = 0; at < text.size();
       at += first_character(std::string_view(text).substr(at)).length) {
    if (++characters > most) return text.substr(0, last_kept) + "…";
    last_kept = at;
  }
  return text;
}

size_t display_width(std::string_view text) {
  size_t width = 0;
  while (!text.empty()) {
    const size_t sequence = control_sequence_length(text);
    const Character next = first_character(text);
    if (sequence == 0) width += columns_of(next.code);
    text.remove_prefix(std::max<size_t>({sequence, next.length, 1}));
  }
  return width;
}

std::string escape_markup(std::string_view bytes) {
  std::string text;
  for (const char c : printable(bytes)) {
    switch (c) {
        // clang-format off
      case '&': text += "&amp;"; break;
      case '<': text += "&lt;"; break;
      case '>': text += "&gt;"; break;
      case '"': text += "&quot;"; break;
      case '\'': text += "&#39;"; break;
      default: text += c;
        // clang-format on
    }
  }
  return text;
}

std::string escape_markdown(std::string_view bytes) {
  constexpr std::string_view kJoiner = "&#8288;";  // invisible, and stops mentions and automatic links
  std::string text;
  for (const char c : printable_line(bytes, std::string::npos)) {
    if (c == '<' || c == '>' || c == '&') {
      text += escape_markup({&c, 1});
      continue;
    }
    if ((c == '/' && text.ends_with(':')) || (c == '.' && text.ends_with("www"))) text += kJoiner;
    if (contains("\\`*_[]|~#!$", {&c, 1})) text += '\\';
    text += c;
    if (c == '@' || c == '#') text += kJoiner;
  }
  return text;
}

std::string markdown_code_block(std::string_view bytes) {
  const std::string text = printable(bytes);
  size_t longest = 2;
  size_t run = 0;
  for (const char c : text) {
    run = c == '`' ? run + 1 : 0;
    longest = std::max(longest, run);
  }
  const std::string fence(longest + 1, '`');
  return fence + "text\n" + text + (text.ends_with('\n') ? "" : "\n") + fence + "\n";
}

std::string shell_quote(std::string_view word) {
  constexpr std::string_view kPlain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_@%+=:,./-";
  if (!word.empty() && word.find_first_not_of(kPlain) == std::string_view::npos) return std::string(word);
  return "'" + replace_all(word, "'", "'\\''") + "'";
}

std::string shell_join(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line.append(line.empty() ? "" : " ").append(shell_quote(word));
  return line;
}

std::string csv_text_cell(std::string_view text) {
  std::string cell = (needs_guard(text) ? "'" : "") + std::string(text);
  if (cell.find_first_of(",;\t\"\r\n") == std::string::npos) return cell;
  return '"' + replace_all(cell, "\"", "\"\"") + '"';
}

std::string unguarded_text(std::string_view cell) {
  return std::string(cell.starts_with('\'') && needs_guard(cell) ? cell.substr(1) : cell);
}

}  // namespace shakedown
