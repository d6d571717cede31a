// The images that one stack's build touches: pinned, fetched, and opened to see what is in them.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "stack/image/tool.h"
#include "stack/python/distribution.h"
#include "stack/python/environment.h"

namespace shakedown::stack {

struct ImageContents {
  fs::path root;  // goes with the builder
  ImageInfo info;
  PythonEnvironment python;
  std::vector<Distribution> distributions;
};

struct ImageSummary {
  std::string python;  // "3.12"; empty if it has none
  Packages packages;
};

class Images {
 public:
  // `first` is the image that the stack starts from, which decides the tool.
  Images(Builder& builder, std::string platform, const std::string& first);

  Builder& builder() const { return builder_; }
  // Fails the build if there is none.
  const ImageTool& tool() const;

  // The image by its digest, or by its id if it is only on this machine. The answer holds for the rest of the run.
  std::string pin(const std::string& image);
  // Whether the image is on this machine, or could be pulled to it.
  bool try_fetch(const std::string& pinned);
  ImageInfo fetch(const std::string& pinned);
  // A name for FROM that means this image and needs no registry.
  std::string local_name(const std::string& pinned);

  const ImageContents& open(const std::string& pinned);
  // Remembered in the cache, so that an image is opened once.
  ImageSummary summary(const std::string& pinned);

 private:
  std::string look_up(const std::string& image);

  Builder& builder_;
  std::string platform_;
  std::optional<ImageTool> tool_;
  std::map<std::string, ImageContents> opened_;  // by id
};

// Whether a failed pull's output is the registry's word that there is no such image.
bool says_no_such_image(std::string_view output);

}  // namespace shakedown::stack
