// Finds slips in a test's `run` and `setup` that make bash run something else than what the suite seems to say.
#include <fmt/core.h>
#include <re2/re2.h>

#include "base/escape.h"
#include "base/text.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

// Whether `line` reads as the next command, and not as more of the one on `previous`.
bool starts_another_command(std::string_view previous, std::string_view line) {
  static const RE2 command(R"(^(?:(?:python[0-9.]*|pytest|pip3?|uv|bash|sh|torchrun|mpirun|bazel|make|git|cd|export|)"
                           R"(source|\.|echo|test|grep|exit|mkdir|cp|rm|\[)(?:\s|$)|\./\S+\.sh\b))");
  static const RE2 goes_on(R"((?:[;&|({]|\s--|\b(?:then|do|else|run)|\s-m)$|)"
                           R"(^(?:\w+=\S*\s*)+$|\b(?:mpirun|mpiexec|srun|timeout|env|time|numactl|nsys|exec)\s)");
  return RE2::PartialMatch(line, command) && !RE2::PartialMatch(previous, goes_on);
}

}  // namespace

std::vector<std::string> check_script(const yaml::Node& script) {
  std::vector<std::string> warnings;
  if (contains(script.text(), "\u00A0"))
    warnings.emplace_back("this script has a no-break space, which to bash is part of a word; type an ordinary space");
  const std::vector<std::string>& lines = script.folded_lines();
  for (size_t i = 1; i < lines.size(); ++i) {
    const std::string_view previous = trim(lines[i - 1]);
    const std::string_view line = trim(lines[i]);
    if (previous.ends_with('\\'))
      script.reject(R"(YAML joins these lines, and bash would take the "\" for an argument; put "|" after the key)");
    if (previous.empty() || !starts_another_command(previous, line)) continue;
    const std::string message = fmt::format(
        R"(YAML joins these lines, so "{}" would not run; put "|" after the key, or ">" if they are one command)",
        printable_line(line, 60));
    // A program that wraps a long value starts it beside its key.
    if (lines[0].find_first_not_of(' ') + 1 == static_cast<size_t>(script.place().column)) script.reject(message);
    warnings.push_back(message);
  }
  return warnings;
}

}  // namespace shakedown::suite
