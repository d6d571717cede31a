// pip's requirements format, as lines taken apart. Building a stack and guarding against forks both read it here, so
// they cannot disagree about which files a stack is made from.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace shakedown::stack {

struct RequirementLine {
  std::string text;    // continued lines joined, without the comment, "-e" and the hashes
  std::string option;  // by its long name, "--requirement" for "-r"; empty if the line asks for a package
  // The option's value. Otherwise what is to be installed: a path, a URL, or a name with its versions.
  std::string target;
  std::string name;    // of "NAME @ TARGET"
  std::string extras;  // with their brackets
  std::string marker;  // with its semicolon
  // From "git+TARGET@REF#subdirectory=FOLDER".
  bool is_git = false;
  std::string ref;
  std::string subdirectory;
  std::vector<std::string> hashes;  // unchecked
  std::vector<std::string> notes;   // the comment lines below it, such as uv's "# from INDEX"
};

// Refuses nothing, and opens none of the files that the lines name.
std::vector<RequirementLine> parse_requirements(std::string_view bytes);

}  // namespace shakedown::stack
