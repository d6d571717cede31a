// Gathers from the store and the jobs' folders what a comment says of a run.
#pragma once

#include "github/gate/comment.h"
#include "store/store.h"

namespace shakedown::github {

Findings findings_of(store::Store& store, RunRecord run, std::string url);
// The dashboard's page.
std::string run_url(const std::string& dashboard, RunId run);

}  // namespace shakedown::github
