// buildah, podman and docker behind one interface. They are called as programs, so the user's logins apply.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stack/build/builder.h"

namespace shakedown::stack {

struct ImageInfo {
  std::string id;  // "sha256:..."
  std::string platform;
  std::string user;
  std::map<std::string, std::string> env;
  std::vector<std::string> names;
  std::vector<std::string> digests;  // that registries may know it by
};

struct ImageBuild {
  std::string containerfile;  // its text
  fs::path context;
  std::string name;
  std::string platform;
  std::vector<std::string> options;  // that all three tools know
  fs::path ignore_file;              // if not the context's own
};

class ImageTool {
 public:
  // Those that work here, best first. SHAKEDOWN_IMAGE_TOOL names the only one to use.
  static std::vector<ImageTool> available();
  // The one that has the image, if it is only on this machine; otherwise the best.
  static std::optional<ImageTool> find_for(const std::string& image);

  // The program that runs containers from this tool's images; empty if there is none.
  std::string runtime() const;

  // Nothing if the image is not on this machine.
  std::optional<ImageInfo> inspect(const std::string& image) const;
  ProgramResult pull(Builder& builder, const std::string& image, const std::string& platform) const;
  void pull_or_fail(Builder& builder, const std::string& image, const std::string& platform) const;
  // The registry's digest of a tag that has just been pulled.
  std::string pulled_digest(Builder& builder, const std::string& image, const std::string& platform) const;
  void tag(Builder& builder, const std::string& image, const std::string& name) const;
  void build(Builder& builder, const ImageBuild& image) const;
  // Takes the name away, and the image with it unless that has another.
  void remove(Builder& builder, const std::string& name) const;
  // Writes the image's layers and its configuration into a folder, as files that may be gzipped.
  void save(Builder& builder, const std::string& name, const fs::path& folder) const;
  void push(Builder& builder, const std::string& name) const;
  // Writes the image's files into a folder, running nothing from it.
  void unpack(Builder& builder, const std::string& id, const fs::path& folder) const;

 private:
  explicit ImageTool(std::string name) : name_(std::move(name)) {}

  std::string name_;
};

}  // namespace shakedown::stack
