// What `stack check`, `stack show` and `stack diff` print.
#pragma once

#include <string>

#include "base/json_fwd.h"
#include "model/stack/findings.h"
#include "model/stack/listing.h"
#include "report/terminal.h"

namespace shakedown::report {

// Of a package's findings under one rule only the first is explained, unless `all`.
std::string stack_check_text(const StackCheckResult& result, bool all, const Terminal& terminal);

std::string stack_listing_text(const StackListing& listing, const Terminal& terminal);
Json stack_listing_json(const StackListing& listing);

std::string stack_diff_text(const ListingDiff& diff, const Terminal& terminal);
Json stack_diff_json(const ListingDiff& diff);

}  // namespace shakedown::report
