#include "stack/image/servers.h"

#include <fmt/core.h>

#include "stack/image/images.h"
#include "stack/image/reference.h"

namespace shakedown::stack {

ServerImages pin_servers(Builder& builder, const Recipe& recipe, ServerImages kept) {
  for (const auto& [key, image] : recipe.spec.pathways) {
    if (kept.contains(key) || (image_digest(image).empty() && ImageTool::available().empty())) continue;
    try {
      std::string pinned = Images(builder, recipe.platform, image).pin(image);
      if (!is_image_id(pinned)) kept[key] = std::move(pinned);
    } catch (const BuildError& error) {
      if (error.failure().cause != Cause::image_pull || says_no_such_image(error.what())) throw;
    }
  }
  return kept;
}

ServerImages servers_to_run(Builder& builder, const Recipe& recipe, ServerImages pinned) {
  for (const auto& [key, image] : recipe.spec.pathways) {
    if (pinned.emplace(key, image).second && image_digest(image).empty())
      builder.warn(fmt::format("{} cannot be pinned from here, so its jobs may get different images", image));
  }
  return pinned;
}

}  // namespace shakedown::stack
