// Image stacks: a base, then a Containerfile, Python packages and `setup` on top of it, in that order.
#pragma once

#include "stack/build/recipe.h"
#include "stack/image/images.h"

namespace shakedown::stack {

// The stack's `image`, or else what its Containerfile starts from; empty for "scratch". Another stack's image is the
// lock's, or until there is one, that stack's name.
std::string base_image_of(Builder& builder, const Recipe& recipe, const Lock& lock = {});
// Its stage, its arguments and the ids of its secrets; empty if it has none.
std::string build_settings(const StackSpec& spec);
// As a lock holds them. Builds the stacks that they name.
std::map<std::string, std::string> build_arguments(Builder& builder, const Recipe& recipe);
void warn_of_unused_arguments(Builder& builder, const Recipe& recipe);
// Of the Containerfile, its settings and the files that it reads; empty if the stack has none.
std::string containerfile_digest(Builder& builder, const Recipe& recipe);
// Whether anything goes on top of the base.
bool is_layered(const Recipe& recipe);

// Sets the lock's arguments, base and packages. Those of `kept` stay, if they can.
void resolve_image(Images& images, const Recipe& recipe, const Lock& kept, Lock& lock);
// Sets the lock's image and what is in it. One that exists, here or in the registry, is not built again.
void complete_image(Images& images, const Recipe& recipe, Lock& lock);

}  // namespace shakedown::stack
