#include "stack/image/images.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "stack/image/reference.h"

namespace shakedown::stack {
namespace {

// Docker gives a digest only to what it has pulled or pushed; the others put "localhost/" before what they build.
bool was_built_here(const ImageInfo& info, const std::string& image) {
  return info.digests.empty() || image.starts_with("localhost/") ||
         std::ranges::any_of(info.names,
                             [&](const std::string& name) { return name.starts_with("localhost/" + image); });
}

}  // namespace

Images::Images(Builder& builder, std::string platform, const std::string& first)
    : builder_(builder), platform_(std::move(platform)), tool_(ImageTool::find_for(first)) {}

const ImageTool& Images::tool() const {
  if (!tool_) builder_.fail("none of buildah, podman and docker is on PATH", "images need one of them");
  return *tool_;
}

std::string Images::pin(const std::string& image) {
  if (!image_digest(image).empty()) return qualified_image(image);
  return builder_.once_a_run(fmt::format("image {} {}", image, platform_), [&] { return look_up(image); });
}

std::string Images::look_up(const std::string& image) {
  if (!names_a_registry(image)) {
    if (const auto info = tool().inspect(image); info && was_built_here(*info, image)) return info->id;
    if (image.starts_with("localhost/")) {
      builder_.fail(Cause::image_pull, "this machine does not have the image " + image,
                    "build it first, or name its registry");
    }
  }
  const std::string name = qualified_image(image);
  builder_.announce("pulling " + name);
  tool().pull_or_fail(builder_, name, platform_);
  return name + "@" + tool().pulled_digest(builder_, name, platform_);
}

bool Images::try_fetch(const std::string& pinned) {
  const std::string name = without_tag(pinned);
  return tool().inspect(name) || (!is_image_id(name) && tool().pull(builder_, name, platform_).ok());
}

ImageInfo Images::fetch(const std::string& pinned) {
  const std::string name = without_tag(pinned);
  auto info = tool().inspect(name);
  if (!info && !is_image_id(name)) {
    builder_.announce("pulling " + name);
    tool().pull_or_fail(builder_, name, platform_);
    info = tool().inspect(name);
  }
  if (!info) {
    builder_.fail(Cause::image_pull, "this machine does not have the image " + name,
                  "its lock names an image that was never pushed; run `shakedown stack build --update`");
  }
  if (info->platform != platform_ && !platform_.empty()) {
    builder_.fail(fmt::format("{} is for {}, and the target is {}", pinned, info->platform, platform_),
                  "use an image for the target's platform, or correct the target's \"platform\"");
  }
  return *info;
}

std::string Images::local_name(const std::string& pinned) {
  const std::string id = fetch(pinned).id;
  std::string name = "localhost/shakedown/base:" + id.substr(id.find(':') + 1, 16);
  tool().tag(builder_, id, name);
  return name;
}

const ImageContents& Images::open(const std::string& pinned) {
  const ImageInfo info = fetch(pinned);
  if (const auto found = opened_.find(info.id); found != opened_.end()) return found->second;
  builder_.announce("reading " + image_repository(is_image_id(pinned) ? "its image" : pinned));
  ImageContents contents{.root = builder_.scratch(), .info = info};
  tool().unpack(builder_, info.id, contents.root);
  RootFs files(contents.root);
  contents.python = find_environment(files, "", info.env);
  contents.distributions = read_distributions(files, contents.python.sites);
  return opened_[info.id] = std::move(contents);
}

ImageSummary Images::summary(const std::string& pinned) {
  const fs::path file = builder_.cached("notes") / file_name_for(image_digest(pinned) + "-" + platform_);
  if (const Json json = Json::parse(read_file_if_exists(file).value_or(""), nullptr, false); json.is_object()) {
    touch(file);
    return {json.at("python"), json.at("packages")};
  }
  const ImageContents& contents = open(pinned);
  ImageSummary summary{.python = contents.python.minor_version()};
  for (const Distribution& found : contents.distributions) summary.packages[found.name] = found.version;
  write_file(file, dump_json({{"python", summary.python}, {"packages", summary.packages}}));
  return summary;
}

bool says_no_such_image(std::string_view output) {
  const std::string text = lower(output);
  return contains(text, "manifest unknown") || contains(text, "name unknown") ||
         (contains(text, "manifest for") && contains(text, "not found")) || contains(text, ": not found");
}

}  // namespace shakedown::stack
