// Registries, through skopeo, which copies an image between them without changing its digest.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "stack/build/builder.h"

namespace shakedown::stack {

// Each fails the build if the registry refuses or cannot be reached.
class Registries {
 public:
  explicit Registries(Builder& builder) : builder_(builder) {}

  // The bytes that its digest is of; nothing if the registry says that it has no such image.
  std::optional<std::string> find_manifest(const std::string& image);
  std::string manifest(const std::string& image);
  // With all its platforms.
  void copy(const std::string& from, const std::string& to);
  // The repository must have the images that it lists.
  void put_index(const std::string& index, const std::string& to);

 private:
  ProgramResult skopeo(const std::string& command, const std::vector<std::string>& arguments);

  Builder& builder_;
};

}  // namespace shakedown::stack
