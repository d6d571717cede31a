#include "app/stacks/inputs.h"

#include <fmt/core.h>

#include "base/text.h"
#include "model/credentials.h"
#include "stack/build/local_files.h"
#include "stack/build/prepare.h"
#include "stack/python/requirements_file.h"

namespace shakedown::app {
namespace {

class InputFinder {
 public:
  explicit InputFinder(const fs::path& folder) : folder_(fs::weakly_canonical(folder)) {}

  void add_place(std::string_view written, const fs::path& beside = "") {
    note_credentials(written);
    if (written.starts_with("git+")) written.remove_prefix(4);
    if (contains(written, "://") && !written.starts_with("file:")) return;
    const fs::path path = folder_ / beside / stack::local_path(written);
    std::error_code ignored;
    // Both a link and what it leads to.
    for (const fs::path& form : {path.lexically_normal(), fs::weakly_canonical(path, ignored)})
      inputs_.paths.insert((form / "").parent_path().lexically_relative(folder_));
  }

  void add_requirements_file(const fs::path& path) {
    std::error_code ignored;
    add_place(path.native());
    if (!fs::is_regular_file(folder_ / path, ignored) || !read_.insert(fs::canonical(folder_ / path)).second) return;
    add_requirements(read_file(folder_ / path), path.parent_path());
  }

  void add_requirements(std::string_view text, const fs::path& beside = "") {
    for (const stack::RequirementLine& line : stack::parse_requirements(text)) {
      note_credentials(line.text);
      if (line.option == "--requirement" || line.option == "--constraint") {
        add_requirements_file(beside / line.target);
      } else if (!line.option.empty()) {
        if (!line.target.empty()) add_place(line.target, beside);
      } else if (line.is_git || !line.name.empty() || line.target.find_first_of("./") != std::string::npos) {
        // A bare name is a package's, even where the repository has a folder of that name.
        add_place(line.target);
      }
    }
  }

  StackInputs result() && { return std::move(inputs_); }

 private:
  void note_credentials(std::string_view text) {
    inputs_.has_credentials |= contains(text, "${") || !credentials_in(text).empty();
  }

  fs::path folder_;
  std::set<fs::path> read_;
  StackInputs inputs_;
};

}  // namespace

StackInputs inputs_of(const StackSpec& stack, const fs::path& folder) {
  if (stack.is_system()) return {};
  InputFinder finder(folder);
  finder.add_place(fmt::format("{}/{}.lock", stack::kLockFolder, stack.name));
  for (const std::string& file : stack.requirements) finder.add_requirements_file(file);
  for (const std::string& line : stack.pip) finder.add_requirements(line);
  for (const auto* items : {&stack.constraints, &stack.overrides}) {
    for (const std::string& item : *items) {
      finder.add_requirements(item);
      finder.add_requirements_file(item);
    }
  }
  for (const std::string& index : stack.indexes) finder.add_place(index);
  for (const std::string& channel : stack.channels) finder.add_place(channel);
  for (const GitSource& source : stack.git) {
    finder.add_place(source.url);
    for (const std::string& patch : source.patches) finder.add_place(patch);
  }
  if (!stack.containerfile.empty()) {
    finder.add_place(stack.containerfile);
    finder.add_place(stack.context.empty() ? fs::path(stack.containerfile).parent_path().native() : stack.context);
  }
  StackInputs inputs = std::move(finder).result();
  for (const StackSpec& below : stack.built_on) inputs.paths.merge(inputs_of(below, folder).paths);
  return inputs;
}

}  // namespace shakedown::app
