#include "backend/roles.h"

#include "model/roles.h"
#include "stack/build/prepare.h"

namespace shakedown::backend {
namespace {

Launch launch_of_role(const Launch& launch, size_t index) {
  const JobSpec& job = launch.job;
  Launch own = launch;
  own.job = role_job(job, index);
  if (job.roles[index].stack) own.image = job.roles[index].image;
  own.cast = {.role = static_cast<int>(index), .first_host = first_host(job, index)};
  for (const Role& role : job.roles) {
    if (role.command.empty())
      own.cast.roles.push_back({role.name, role.total_hosts(), role.service, role.port, role.ready, role.needs});
  }
  return own;
}

}  // namespace

std::vector<Launch> role_launches(const Launch& launch) {
  if (launch.job.roles.empty()) return {launch};
  std::vector<Launch> launches;
  launches.reserve(launch.job.roles.size());
  for (size_t role = 0; role < launch.job.roles.size(); ++role) launches.push_back(launch_of_role(launch, role));
  return launches;
}

void end_leases(const Launch& launch, const Context& context) {
  for (const StackSpec* used : stacks_of(launch.job))
    stack::end_lease(used->lock, launch.folder, {context.home, context.cache});
}

}  // namespace shakedown::backend
