// The routes that change something: cancel, accept, approve, bisect, and starting a schedule by hand.
#pragma once

#include "github/integration.h"
#include "service/http/router.h"
#include "service/run_host.h"
#include "service/schedule/scheduler.h"

namespace shakedown::service {

// All must outlive the router.
void add_action_routes(http::Router& router, store::Store& store, RunHost& runs, Scheduler& scheduler,
                       github::Integration& github);

}  // namespace shakedown::service
