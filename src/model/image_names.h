// The names that Shakedown gives to images in a registry.
#pragma once

#include <string>
#include <string_view>

namespace shakedown {

// In each repository that is published to: the index that says which run last moved each tag.
inline constexpr std::string_view kRecordTag = "shakedown-record";

// REGISTRY/STACK, with the stack's name as a registry allows it.
std::string stack_repository(std::string_view registry, std::string_view stack);

}  // namespace shakedown
