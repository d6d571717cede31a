// What an attempt sends to its hosts, and what their answers mean. No call is made here.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/ssh/errand.h"
#include "backend/ssh/script.h"

namespace shakedown::backend::ssh {

// The name of a host's folder on its machine.
std::string host_name(const Launch& launch, int host);

// The same for all hosts, with the suite's folder in it. Blocks, and throws if that cannot be packed.
Input staging_input(const Launch& launch, const Context& context, const std::string& shared);
Script start_script(const Launch& launch, const Probe& probe, const std::string& coordinator,
                    const std::string& shared);
// As address:port, from what host 0 said.
std::string coordinator_of(const Links& links, const Probe& first);

struct Report {
  int64_t log_size = 0;
  std::string got;  // how far the host got: "staged", "started" or "began"
  std::string result;
  std::string complaints;
  std::vector<std::string> files;
};
Report read_report(std::string_view text);
// Unpacks a .tar.gz from a host. Nothing lands outside `folder`, only regular files and folders stay, and their times
// are this moment. Blocks, and throws a SystemError if the archive is damaged or does not fit.
void unpack_collected(const fs::path& archive, const fs::path& folder);

// Keeps what staging printed in the attempt's folder.
Failure staging_failure(const Launch& launch, int host, const Machine& machine, const Reply& reply);
// Of any later call.
Failure call_failure(int host, const Machine& machine, const Reply& reply);
Failure missing_result(const Launch& launch, int host, const Machine& machine, const Report& report);

}  // namespace shakedown::backend::ssh
