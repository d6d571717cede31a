#include "suite/jobs/roles.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "suite/keys/fields.h"
#include "suite/keys/roles.h"

namespace shakedown::suite {
namespace {

constexpr size_t kMostRoles = 32;

std::string stack_named_in(const yaml::Node& settings, const std::string& otherwise) {
  const yaml::Node* name = settings.is_map() ? settings.find("stack") : nullptr;
  return name != nullptr && name->is_scalar() ? name->text() : otherwise;
}

// The stack that the job is said to run on: the test's, or if no role uses that, the one that the work is done with.
std::string stack_of_the_job(const yaml::Node& settings, const std::vector<Role>& roles) {
  const yaml::Node& written = settings.at("roles");
  std::string tests = stack_named_in(settings, kSystemStack);
  const auto uses_it = [&](const Role& role) { return stack_named_in(written.at(role.name), tests) == tests; };
  if (std::ranges::any_of(roles, uses_it)) return tests;
  if (const yaml::Node* unused = settings.find("stack"))
    unused->reject(
        fmt::format("no role runs on the test's stack {}; remove it here, or a role's own", in_quotes(tests)));
  return stack_named_in(written.at(std::ranges::find(roles, false, &Role::service)->name), tests);
}

void take_role_settings(const JobSpec& own, Role& role) {
  role.run = own.work.run;
  role.setup = own.work.setup;
  role.workdir = own.work.workdir;
  role.env = own.work.env;
  role.stack = own.work.stack;
  role.accelerator = own.where.accelerator;
  role.hardware = own.where.hardware;
  role.hosts = own.where.hosts;
  role.slices = own.where.slices;
  role.processes = own.where.processes;
  role.mpi = own.where.mpi;
  role.resources = own.where.resources;
}

// What all roles agree on is the job's, where whatever changes a job's variables finds it.
void share_variables(JobSpec& job) {
  job.work.env = job.roles[0].env;
  for (const Role& role : job.roles) {
    std::erase_if(job.work.env, [&](const auto& variable) { return std::ranges::count(role.env, variable) == 0; });
  }
  for (Role& role : job.roles)
    std::erase_if(role.env, [&](const auto& variable) { return job.work.env.contains(variable.first); });
}

}  // namespace

JobSpec job_with_roles(const yaml::Node& settings, const JobOfSettings& job_of) {
  const yaml::Node& written = settings.at("roles");
  if (!written.is_map() || written.entries().empty() || written.entries().size() > kMostRoles)
    written.reject(
        fmt::format(R"("roles" must be a map of 1 to {} roles, such as {{client: {{run: COMMAND}}}})", kMostRoles));
  for (const char* key : {"run", "resume"}) {
    if (const yaml::Node* both = settings.find(key))
      both->reject(fmt::format(R"(a test with "roles" has no "{}" of its own; each role has its "run")", key));
  }
  std::vector<Role> roles(written.entries().size());
  std::ranges::transform(written.entries(), roles.begin(), parse_role);
  order_roles(written, roles);

  const std::string stack = stack_of_the_job(settings, roles);
  std::vector<JobSpec> alone;
  std::vector<bool> on_that_stack;
  for (size_t index = 0; index < roles.size(); ++index) {
    const yaml::Entry& role = written.entries()[index];
    const yaml::Node its = settings_of_role(settings, role);
    const yaml::Node* accelerator = role.value.find("accelerator");
    on_that_stack.push_back(stack_named_in(its, kSystemStack) == stack);
    alone.push_back(job_of(its, accelerator == nullptr || its.find("accelerator") != nullptr, !on_that_stack[index]));
    take_role_settings(alone[index], roles[index]);
  }
  const auto rank = [&](size_t i) { return std::tuple(!on_that_stack[i], !roles[i].hardware, roles[i].service); };
  size_t leading = 0;
  for (size_t index = 1; index < roles.size(); ++index) leading = rank(index) < rank(leading) ? index : leading;

  JobSpec job = std::move(alone[leading]);
  job.work.run = job.work.setup = job.work.workdir = "";
  int64_t hosts = 0;
  for (size_t index = 0; index < roles.size(); ++index) {
    // The accelerator decides a stack's platform and extras, so with another it may be locked otherwise.
    if (on_that_stack[index] && (roles[index].accelerator == job.where.accelerator || job.work.stack.is_system()))
      roles[index].stack.reset();
    hosts += int64_t{roles[index].hosts} * roles[index].slices;
  }
  job.where.hosts = static_cast<int>(std::min<int64_t>(hosts, std::numeric_limits<int>::max()));
  job.where.slices = job.where.processes = 1;
  job.where.mpi = false;
  job.where.resources = {};
  job.roles = std::move(roles);
  share_variables(job);
  return job;
}

}  // namespace shakedown::suite
