// Keeps text from outside (logs, names, values) as text in terminals, pages, Markdown and shell commands.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace shakedown {

// Valid UTF-8 with no terminal escape sequence, and no control character but newline and tab.
std::string printable(std::string_view bytes);
// As printable, on one line of at most `most` characters, the last of which is then an ellipsis.
std::string printable_line(std::string_view bytes, size_t most = 400);
// Characters on the screen, for printable text that may hold colour sequences.
size_t display_width(std::string_view text);

// For HTML and XML, in content and in quoted attributes.
std::string escape_markup(std::string_view bytes);
// For one line or table cell of GitHub's Markdown. Makes no link and mentions nobody.
std::string escape_markdown(std::string_view bytes);
// A fenced block that its content cannot close.
std::string markdown_code_block(std::string_view bytes);

// A cell that a spreadsheet shows as this text, and never takes for a formula or a number.
std::string csv_text_cell(std::string_view text);
// Undoes the guard that csv_text_cell puts before such text.
std::string unguarded_text(std::string_view cell);

std::string shell_quote(std::string_view word);
std::string shell_join(std::span<const std::string> words);

}  // namespace shakedown
