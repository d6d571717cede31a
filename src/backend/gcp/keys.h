// What the home keeps for an attempt's machines: its ssh key and their host keys. And the links that use them.
#pragma once

#include <string>
#include <vector>

#include "backend/backend.h"
#include "backend/gcp/holdings.h"
#include "backend/ssh/link.h"

namespace shakedown::backend::gcp {

// Outside the attempt's folder, which people publish.
fs::path keys_folder(const fs::path& home, const std::string& resource);
// Makes the folder and the key unless they are there. Returns the public key, or nothing if the target has a key of its
// own. Blocks, and throws a SystemError.
std::string make_keys(const fs::path& folder, const GcpSettings& gcp, Time expiry);
// Those of attempts that were never released.
void remove_expired_keys(const fs::path& home, Time now);

ssh::Links links_to(const std::vector<Vm>& vms, const TargetSpec& target, const fs::path& folder);

}  // namespace shakedown::backend::gcp
