#include "stack/image/containerfile.h"

#include <re2/re2.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <sstream>

#include "base/text.h"
#include "base/unicode.h"

namespace shakedown::stack {
namespace {

std::vector<std::string> instruction_words(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

// $NAME, ${NAME} and ${NAME:-default}.
std::string with_arguments(std::string text, const Containerfile::Arguments& arguments) {
  const RE2 reference(R"((\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})))");
  std::string whole;
  std::string bare;
  std::string braced;
  std::string otherwise;
  std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
  while (RE2::PartialMatch(text, reference, &whole, &bare, &braced, &otherwise)) {
    const auto found = arguments.find(bare + braced);
    std::string value = found == arguments.end() || found->second.empty() ? otherwise : found->second;
    std::erase(value, '$');
    text.replace(text.find(whole), whole.size(), value);
  }
  return text;
}

}  // namespace

Containerfile::Containerfile(std::string_view bytes, const Arguments& given, const std::string& stage) {
  for (const char* name : {"TARGETPLATFORM", "TARGETOS", "TARGETARCH", "BUILDPLATFORM", "BUILDOS", "BUILDARCH"}) {
    if (const auto found = given.find(name); found != given.end()) arguments_.insert(*found);
  }
  std::optional<size_t> cut;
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
      if (words.size() > 2 && lower(words[words.size() - 2]) == "as") stage_names_.push_back(lower(words.back()));
      if (!cut && !stage.empty() && !stages_.empty() && stages_.back().alias == stage) cut = first;
      if (!cut) add_stage(words, first, next - first);
    } else if (verb == "arg") {
      add_arguments(words, given);
    } else if (!cut) {
      add_context_paths(verb, words);
    }
  }
  if (cut) lines_.resize(*cut);
  if (stages_.empty()) stages_.emplace_back();
  base_ = stages_.back().root;
}

void Containerfile::add_stage(const std::vector<std::string>& words, size_t line, size_t lines) {
  Stage stage{.line = line, .lines = lines, .root = stages_.size()};
  size_t at = 0;
  for (; at + 1 < words.size() && words[at].starts_with("--"); ++at) stage.options += words[at] + " ";
  stage.native = contains(stage.options, "BUILDPLATFORM");
  // Older releases of buildah do not know it here.
  if (stage.native) stage.options = with_arguments(stage.options, arguments_);
  stage.image = with_arguments(words[at], arguments_);
  if (at + 2 < words.size()) stage.alias = lower(words[at + 2]);
  for (const Stage& earlier : stages_) {
    if (!earlier.alias.empty() && earlier.alias == lower(stage.image)) stage.root = earlier.root;
  }
  stages_.push_back(std::move(stage));
}

void Containerfile::add_arguments(const std::vector<std::string>& words, const Arguments& given) {
  for (const std::string& word : words) {
    const size_t equals = word.find('=');
    const std::string name = word.substr(0, equals);
    argument_names_.insert(name);
    if (!stages_.empty()) continue;
    if (const auto found = given.find(name); found != given.end()) {
      arguments_[name] = found->second;
    } else if (equals != std::string::npos) {
      std::string value = with_arguments(word.substr(equals + 1), arguments_);
      arguments_[name] = std::move(value);
    }
  }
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

std::string Containerfile::rewritten(const std::string& base, const Rename& rename) const {
  std::vector<std::string> lines = lines_;
  for (size_t i = 0; i < stages_.size(); ++i) {
    const Stage& stage = stages_[i];
    if (stage.root != i) continue;
    std::string image = i == base_ ? base : stage.image;
    if (i != base_ && image != "scratch") image = rename(image, stage.native);
    const std::string from = "FROM " + stage.options + image + (stage.alias.empty() ? "" : " AS " + stage.alias);
    if (stage.lines == 0) return from + "\n" + join(lines, "\n") + "\n";
    std::fill_n(lines.begin() + stage.line, stage.lines, "");
    lines[stage.line] = from;
  }
  return join(lines, "\n") + "\n";
}

}  // namespace shakedown::stack
