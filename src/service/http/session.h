// Signing a browser in and out: the cookie with which it may read.
#pragma once

#include "service/http/guard.h"
#include "service/http/router.h"

namespace shakedown::service::http {

void add_session_routes(Router& router, const Guard& guard);

}  // namespace shakedown::service::http
