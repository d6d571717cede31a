// As much of a Containerfile as it takes to pin the images that it starts from, and to know which files it reads.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::stack {

class Containerfile {
 public:
  using Arguments = std::map<std::string, std::string>;
  // Takes an image, and whether its stage runs on the building machine's platform.
  using Rename = std::function<std::string(const std::string&, bool)>;

  // One that has no FROM starts from an image with no name. What follows `stage` is left out.
  explicit Containerfile(std::string_view bytes, const Arguments& given = {}, const std::string& stage = "");

  // The names of all its stages, and of all its ARGs.
  const std::vector<std::string>& stage_names() const { return stage_names_; }
  const std::set<std::string>& argument_names() const { return argument_names_; }
  // The image that the last stage goes back to, with its ARGs filled in.
  const std::string& base() const { return stages_[base_].image; }
  // Paths and patterns in the context that COPY, ADD and RUN --mount read; "." where that cannot be told.
  const std::vector<std::string>& context_paths() const { return context_paths_; }
  // The text, starting from `base`, and with each other image from outside renamed. Lines keep their numbers.
  std::string rewritten(const std::string& base, const Rename& rename) const;

 private:
  struct Stage {
    size_t line = 0;  // of its FROM
    size_t lines = 0;
    std::string options;
    bool native = false;
    std::string image;
    std::string alias;
    size_t root = 0;  // the stage that it goes back to; its own index if that starts from an image
  };

  void add_stage(const std::vector<std::string>& words, size_t line, size_t lines);
  void add_arguments(const std::vector<std::string>& words, const Arguments& given);
  void add_context_paths(const std::string& verb, const std::vector<std::string>& words);

  std::vector<std::string> lines_;
  Arguments arguments_;  // those that a FROM can use
  std::set<std::string> argument_names_;
  std::vector<std::string> stage_names_;
  std::vector<Stage> stages_;
  size_t base_ = 0;
  std::vector<std::string> context_paths_;
};

}  // namespace shakedown::stack
