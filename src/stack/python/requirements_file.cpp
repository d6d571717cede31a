#include "stack/python/requirements_file.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "base/unicode.h"

namespace shakedown::stack {
namespace {

// Cuts `text` short at `at`, and returns what was cut off.
std::string_view cut_off(std::string_view& text, size_t at) {
  const std::string_view end = text.substr(std::min(at, text.size()));
  text.remove_suffix(end.size());
  return end;
}

void split_git_target(std::string_view url, RequirementLine& line) {
  for (const std::string_view part : split(cut_off(url, url.find('#')), '&')) {
    if (part.starts_with("subdirectory=") || part.starts_with("#subdirectory="))
      line.subdirectory = part.substr(part.find('=') + 1);
  }
  const std::string_view ref = cut_off(url, url.find('@', url.find('/', url.find("://") + 3)));
  line.ref = ref.substr(ref.empty() ? 0 : 1);
  line.target = url;
}

void split_requirement(RequirementLine& line) {
  std::string_view target = line.text;
  line.marker = cut_off(target, target.find(contains(target, "://") ? "; " : ";"));
  target = trim(target);
  std::string_view name;
  if (const size_t at = target.find('@'); at < target.find_first_of(":/")) {
    name = trim(target.substr(0, at));
    target = trim(target.substr(at + 1));
  }
  if (std::string_view& first = name.empty() ? target : name; first.ends_with(']'))
    line.extras = cut_off(first, first.rfind('['));
  line.name = name;
  line.target = target;
  line.is_git = target.starts_with("git+");
  if (line.is_git) split_git_target(target.substr(4), line);
}

void split_hashes(RequirementLine& line) {
  static const RE2 option(R"(\s*--hash[= ]\s*(\S+))");
  std::string_view requirement = line.text;
  re2::StringPiece rest(cut_off(requirement, std::min(line.text.find(" --hash"), line.text.find("\t--hash"))));
  for (std::string hash; RE2::Consume(&rest, option, &hash);) line.hashes.push_back(hash);
  if (!rest.empty()) line.hashes.emplace_back(rest);
  line.text = std::string(trim(requirement));
}

void split_option(RequirementLine& line) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 5> kLongNames = {{{"-r", "--requirement"},
                                                                                        {"-c", "--constraint"},
                                                                                        {"-e", "--editable"},
                                                                                        {"-f", "--find-links"},
                                                                                        {"-i", "--index-url"}}};
  std::string_view name = line.text;
  std::string_view value = trim(cut_off(name, name.starts_with("--") ? name.find_first_of(" \t=") : 2));
  if (value.starts_with('=')) value.remove_prefix(1);
  if (value.size() > 1 && value.front() == value.back() && contains("\"'", value.substr(0, 1)))
    value = value.substr(1, value.size() - 2);
  for (const auto& [letter, word] : kLongNames) name = name == letter ? word : name;
  if (name == "--editable") {
    line.text = std::string(value);
    return;
  }
  line.option = name;
  line.target = value;
}

}  // namespace

std::vector<RequirementLine> parse_requirements(std::string_view bytes) {
  const std::string text = without_marks(decode_text(bytes));
  std::vector<RequirementLine> lines;
  bool continued = false;
  for (std::string_view line : split_lines(text)) {
    line = trim(line);
    if (line.starts_with('#') && !lines.empty()) lines.back().notes.emplace_back(line);
    line = line.starts_with('#') ? "" : trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
    if (!continued && !line.empty()) lines.emplace_back();
    continued = line.ends_with('\\');
    if (!line.empty()) lines.back().text += line.substr(0, line.size() - (continued ? 1 : 0));
  }
  std::erase_if(lines, [](const RequirementLine& line) { return line.text.empty(); });
  for (RequirementLine& line : lines) {
    line.text.starts_with('-') ? split_option(line) : split_hashes(line);
    if (line.option.empty()) split_requirement(line);
  }
  return lines;
}

}  // namespace shakedown::stack
