#include "model/image_names.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include "base/text.h"

namespace shakedown {

std::string stack_repository(std::string_view registry, std::string_view stack) {
  std::string name = lower(stack);
  RE2::GlobalReplace(&name, RE2("[^a-z0-9]+", RE2::Latin1), "-");
  if (name.starts_with('-')) name.erase(0, 1);
  if (name.empty() || name.ends_with('-')) name += "stack";
  return fmt::format("{}/{}", registry, name);
}

}  // namespace shakedown
