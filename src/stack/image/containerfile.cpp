#include "stack/image/containerfile.h"

#include <re2/re2.h>

#include <algorithm>
#include <iterator>
#include <sstream>

#include "base/text.h"
#include "base/unicode.h"

namespace shakedown::stack {
namespace {

using Arguments = std::vector<std::pair<std::string, std::string>>;

std::vector<std::string> instruction_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// $NAME, ${NAME} and ${NAME:-default}.
std::string with_arguments(std::string text, const Arguments& arguments) {
  const RE2 reference(R"((\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})))");
  std::string whole;
  std::string bare;
  std::string braced;
  std::string otherwise;
  std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
  while (RE2::PartialMatch(text, reference, &whole, &bare, &braced, &otherwise)) {
    const auto found = std::ranges::find(arguments, bare + braced, &Arguments::value_type::first);
    std::string value = found == arguments.end() || found->second.empty() ? otherwise : found->second;
    std::erase(value, '$');
    text.replace(text.find(whole), whole.size(), value);
  }
  return text;
}

}  // namespace

Containerfile::Containerfile(std::string_view bytes) {
  const std::string text = decode_text(bytes);
  for (const std::string_view line : split_lines(text)) lines_.emplace_back(line);
  const RE2 here_document(R"(<<-?["']?([A-Za-z_]\w*))");
  for (size_t next = 0; next < lines_.size();) {
    const size_t first = next;
    std::string instruction;
    for (bool more = true; more && next < lines_.size();) {
      const std::string_view line = trim(lines_[next++]);
      const bool skipped = line.empty() || line.starts_with('#');
      more = skipped ? !instruction.empty() : line.ends_with('\\');
      if (!skipped) instruction.append(line.substr(0, line.size() - (more ? 1 : 0))).append(" ");
    }
    if (std::string end; RE2::PartialMatch(instruction, here_document, &end)) {
      const auto last =
          std::find_if(lines_.begin() + next, lines_.end(), [&](const auto& line) { return trim(line) == end; });
      if (last != lines_.end()) next = static_cast<size_t>(last - lines_.begin()) + 1;
    }
    std::vector<std::string> words = instruction_words(instruction);
    if (words.size() < 2) continue;
    const std::string verb = lower(words[0]);
    words.erase(words.begin());
    if (verb == "from") {
      add_stage(words, first, next - first);
    } else if (const size_t equals = words[0].find('=');
               verb == "arg" && stages_.empty() && equals != std::string::npos) {
      arguments_.emplace_back(words[0].substr(0, equals), with_arguments(words[0].substr(equals + 1), arguments_));
    } else {
      add_context_paths(verb, words);
    }
  }
  if (stages_.empty()) stages_.emplace_back();
  base_ = stages_.back().root;
}

void Containerfile::add_stage(const std::vector<std::string>& words, size_t line, size_t lines) {
  Stage stage{.line = line, .lines = lines, .root = stages_.size()};
  size_t at = 0;
  for (; at + 1 < words.size() && words[at].starts_with("--"); ++at) stage.options += words[at] + " ";
  stage.image = with_arguments(words[at], arguments_);
  if (at + 2 < words.size()) stage.alias = lower(words[at + 2]);
  for (const Stage& earlier : stages_) {
    if (!earlier.alias.empty() && earlier.alias == lower(stage.image)) stage.root = earlier.root;
  }
  stages_.push_back(std::move(stage));
}

void Containerfile::add_context_paths(const std::string& verb, const std::vector<std::string>& words) {
  if (verb != "copy" && verb != "add" && verb != "run") return;
  size_t at = 0;
  for (; at < words.size() && words[at].starts_with("--"); ++at) {
    if (words[at].starts_with("--from=")) return;
    const bool binds =
        words[at].starts_with("--mount=") && (contains(words[at], "type=bind") || !contains(words[at], "type="));
    if (binds && !contains(words[at], "from=")) context_paths_.emplace_back(".");
  }
  for (; verb != "run" && at + 1 < words.size(); ++at) {
    if (contains(words[at], "://") || words[at].starts_with("<<")) continue;
    const bool plain = words[at].find_first_of("$\"'\\") == std::string::npos;
    context_paths_.push_back(plain ? words[at] : ".");
  }
}

std::string Containerfile::rewritten(const std::string& base,
                                     const std::function<std::string(const std::string&)>& rename) const {
  std::vector<std::string> lines = lines_;
  for (size_t i = 0; i < stages_.size(); ++i) {
    const Stage& stage = stages_[i];
    if (stage.root != i) continue;
    const std::string image = i == base_ ? base : stage.image == "scratch" ? stage.image : rename(stage.image);
    const std::string from = "FROM " + stage.options + image + (stage.alias.empty() ? "" : " AS " + stage.alias);
    if (stage.lines == 0) return from + "\n" + join(lines, "\n") + "\n";
    std::fill_n(lines.begin() + stage.line, stage.lines, "");
    lines[stage.line] = from;
  }
  return join(lines, "\n") + "\n";
}

}  // namespace shakedown::stack
