// Builds with secrets: they are mounted for single steps, kept out of the log, and searched for in the result.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "stack/image/images.h"

namespace shakedown::stack {

// The options that give a RUN instruction all of the stack's secrets, each with a space after it.
std::string secret_mounts(const StackSpec& spec);

// Fails if a secret is missing, or if a step has left one in the image, which then does not get its name.
void build_with_secrets(Images& images, const StackSpec& spec, ImageBuild image);

// The passwords and tokens inside a secret such as a .netrc, an .npmrc or a URL, which a step may pass on alone.
std::vector<std::string> credentials_inside(const std::string& secret);

// The key of a value that the file holds, once it is unpacked if it is gzipped.
std::optional<std::string> find_secret(const fs::path& file, const std::multimap<std::string, std::string>& values);

}  // namespace shakedown::stack
