// As much of a Containerfile as it takes to pin the images that it starts from, and to know which files it reads.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace shakedown::stack {

class Containerfile {
 public:
  // One that has no FROM starts from an image with no name.
  explicit Containerfile(std::string_view bytes);

  // The image that the last stage goes back to, with the defaults of its ARGs filled in.
  const std::string& base() const { return stages_[base_].image; }
  // Paths and patterns in the context that COPY, ADD and RUN --mount read; "." where that cannot be told.
  const std::vector<std::string>& context_paths() const { return context_paths_; }
  // The text, starting from `base`, and with each other image from outside renamed. Lines keep their numbers.
  std::string rewritten(const std::string& base, const std::function<std::string(const std::string&)>& rename) const;

 private:
  struct Stage {
    size_t line = 0;  // of its FROM
    size_t lines = 0;
    std::string options;
    std::string image;
    std::string alias;
    size_t root = 0;  // the stage that it goes back to; its own index if that starts from an image
  };

  void add_stage(const std::vector<std::string>& words, size_t line, size_t lines);
  void add_context_paths(const std::string& verb, const std::vector<std::string>& words);

  std::vector<std::string> lines_;
  std::vector<std::pair<std::string, std::string>> arguments_;
  std::vector<Stage> stages_;
  size_t base_ = 0;
  std::vector<std::string> context_paths_;
};

}  // namespace shakedown::stack
