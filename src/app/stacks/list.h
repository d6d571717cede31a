// The packages of a stack, a lock, a job, a folder, an image or a pasted list.
#pragma once

#include "app/plans.h"
#include "model/stack/listing.h"

namespace shakedown::app {

// A stack that has no lock yet is built.
StackListing list_stack(const std::string& word, const Selection& selection, const Caller& caller);
ListingDiff compare_stacks(const std::string& before, const std::string& after, const Selection& selection,
                           const Caller& caller);

}  // namespace shakedown::app
