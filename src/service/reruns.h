// The routes that run jobs again: as they were, or as the served suite has them now.
#pragma once

#include "service/http/router.h"
#include "service/repository.h"
#include "service/run_host.h"
#include "service/suite_keeper.h"

namespace shakedown::service {

// All must outlive the router.
struct RerunServices {
  Loop& loop;
  store::Store& store;
  Repository& repository;
  SuiteKeeper& keeper;
  RunHost& runs;
};

void add_rerun_routes(http::Router& router, const RerunServices& services);

}  // namespace shakedown::service
