// Lists the packages of a stack, and compares two such lists.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/files.h"
#include "model/stack/listing.h"

namespace shakedown::stack {

// Reads the output of pip freeze, pip list, pip show, pip install and conda list, as people paste it: with prompts,
// colours, quote marks and a CI log's times. Throws an InputError if it lists no package.
StackListing parse_listing(std::string_view bytes, const std::string& label);
// The arguments are those of find_environment(), and the root of an image if the folder is in one.
StackListing list_folder(const fs::path& folder, const fs::path& root = {},
                         const std::map<std::string, std::string>& env = {});

ListingDiff compare_listings(const StackListing& before, const StackListing& after);

// The text with the user, password and query of each URL in it taken out.
std::string public_url(std::string_view text);

}  // namespace shakedown::stack
