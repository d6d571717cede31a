#include "suite/xpk/words.h"

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "protocol/credential_names.h"

namespace shakedown::suite {
namespace {

bool is_blank(char letter) { return letter == ' ' || letter == '\t' || letter == '\n'; }
bool is_name_letter(char letter) { return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0; }

class Splitter {
 public:
  Splitter(std::string_view text, const Environment& environment) : rest_(text), environment_(environment) {}

  ShellCommand split() {
    while (!rest_.empty()) {
      const char letter = take();
      if (is_blank(letter)) {
        end_word();
      } else if (letter == '#' && !word_) {
        rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
      } else if (letter == '\'') {
        word().text += take_until('\'');
      } else if (letter == '"') {
        read_double_quoted();
      } else if (contains(";&|<>", std::string_view(&letter, 1))) {
        reject("the command has a \"{}\" outside quotes; give the one xpk command alone", letter);
      } else {
        read_letter(letter, false);
      }
    }
    end_word();
    return std::move(command_);
  }

 private:
  char take() {
    const char letter = rest_.front();
    rest_.remove_prefix(1);
    return letter;
  }

  std::string take_until(char end) {
    const size_t length = rest_.find(end);
    if (length == std::string_view::npos) reject("the command lacks a closing {}", end);
    std::string text(rest_.substr(0, length));
    rest_.remove_prefix(length + 1);
    return text;
  }

  ShellWord& word() { return word_ ? *word_ : word_.emplace(); }

  void end_word() {
    if (word_) command_.words.push_back(*std::exchange(word_, std::nullopt));
  }

  void read_double_quoted() {
    word();
    while (!rest_.empty()) {
      const char letter = take();
      if (letter == '"') return;
      read_letter(letter, true);
    }
    reject("the command lacks a closing \"");
  }

  void read_letter(char letter, bool quoted) {
    if (letter == '\\' && !rest_.empty()) {
      const char next = take();
      if (quoted && !contains("\"\\$`\n", std::string_view(&next, 1))) word().text += '\\';
      if (next != '\n') word().text += next;
    } else if (letter == '`') {
      keep_substitution("`" + take_until('`') + "`");
    } else if (letter == '$' && rest_.starts_with('(')) {
      keep_substitution("$" + take_parenthesised());
    } else if (letter == '$' && !rest_.empty() && (rest_.front() == '{' || is_name_letter(rest_.front()))) {
      read_variable(quoted);
    } else {
      word().text += letter;
    }
  }

  void keep_substitution(const std::string& text) {
    word().text += text;
    word().has_substitution = true;
  }

  std::string take_parenthesised() {
    std::string text;
    for (int depth = 0; !rest_.empty();) {
      text += take();
      if (text.back() == '(') ++depth;
      if (text.back() == ')' && --depth == 0) return text;
    }
    reject("the command lacks a closing )");
  }

  void read_variable(bool quoted) {
    std::string name;
    std::optional<std::string> fallback;
    if (rest_.starts_with('{')) {
      name = take_until('}').substr(1);
      if (const size_t colon = name.find(":-"); colon != std::string::npos) {
        fallback = name.substr(colon + 2);
        name.resize(colon);
      }
    } else {
      while (!rest_.empty() && is_name_letter(rest_.front())) name += take();
    }
    if (protocol::names_a_credential(name)) {
      command_.secrets.insert(name);
      word().text += "${" + name + "}";
      return;
    }
    std::optional<std::string> value = environment_(name);
    if (fallback && value.value_or("").empty()) value = fallback;
    if (!value) reject("the command uses ${{{}}}, which is not set here; export it, or write its value", name);
    for (const char letter : *value) {
      if (!quoted && is_blank(letter)) end_word();
      if (quoted || !is_blank(letter)) word().text += letter;
    }
  }

  std::string_view rest_;
  const Environment& environment_;
  std::optional<ShellWord> word_;
  ShellCommand command_;
};

}  // namespace

ShellCommand split_command(std::string_view text, const Environment& environment) {
  return Splitter(replace_all(text, "\r\n", "\n"), environment).split();
}

}  // namespace shakedown::suite
