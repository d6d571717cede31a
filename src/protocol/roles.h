// What the hosts of a job with roles know of each other's roles, and how a host's part in it ended.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace shakedown::protocol {

// A service is ready once all that is given here holds on its first host.
struct Readiness {
  bool port = false;  // its port takes connections
  std::string http;   // a GET of this path on its port succeeds
  std::string log;    // a line of its output matches this ECMAScript pattern
  int64_t timeout_ms = 600'000;

  bool operator==(const Readiness&) const = default;
};

struct RolePart {
  std::string name;
  int hosts = 1;  // over all slices
  bool service = false;
  int port = 0;  // 0: a free one
  Readiness ready;
  // It starts once these are ready, or have ended well where they are no services.
  std::vector<std::string> needs;
};

// Hosts are numbered through the whole job, role after role.
struct Cast {
  std::vector<RolePart> roles;  // none in a job without roles
  int role = 0;                 // the one that this is about
  int first_host = 0;           // of that role
};

enum class RoleEnd {
  cut_off,      // it could not hear of the other roles
  ended_early,  // a service, while others still used it
  never_ready,  // a service
  port_taken,   // by another program, before the service started
  never_started,
  dismissed,  // a service that was stopped because the other roles had ended well
  as_usual,
};

// SHAKEDOWN_ROLE_ROLLOUT_ENGINE for "rollout-engine".
std::string role_variable(std::string name);

}  // namespace shakedown::protocol
