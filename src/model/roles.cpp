#include "model/roles.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace shakedown {
namespace {

std::string below_role_names(const JobSpec& job, std::string Role::* script) {
  std::string text;
  for (const Role& role : job.roles) {
    if (!(role.*script).empty()) text += fmt::format("# role {}\n{}\n", role.name, trim(role.*script));
  }
  return text;
}

void narrow_to_role(TargetSpec& target, const std::string& role) {
  if (target.ssh && target.ssh->role_machines.contains(role))
    target.ssh->role_machines[""] = target.ssh->role_machines[role];
  if (!target.slurm || !target.slurm->role_nodes.contains(role)) return;
  SlurmSettings& slurm = *target.slurm;
  const SlurmNodes& nodes = slurm.role_nodes[role];
  slurm.partition = nodes.partition.value_or(slurm.partition);
  slurm.constraint = nodes.constraint.value_or(slurm.constraint);
  slurm.gpus = nodes.gpus.value_or(slurm.gpus);
}

// What the test gives them beside the usual, such as XLA's flags.
std::string settings_of_servers(const JobSpec& job) {
  std::string text;
  for (const Role& role : job.roles) {
    if (role.command.empty() || (role.command.size() == 1 && role.env.empty())) continue;
    text += fmt::format("# role {}\n", role.name);
    for (const auto& [name, value] : role.env) text += fmt::format("{}={}\n", name, value.value_or(""));
    for (size_t word = 1; word < role.command.size(); ++word) text += role.command[word] + "\n";
  }
  return text;
}

}  // namespace

JobSpec role_job(const JobSpec& job, size_t role) {
  const Role& its = job.roles.at(role);
  JobSpec own = job;
  own.roles.clear();
  own.where.pathways.reset();
  own.work.run += its.run;
  own.work.setup = its.setup;
  own.work.workdir = its.workdir;
  if (its.stack) own.work.stack = *its.stack;
  for (const auto& [name, value] : its.env) own.work.env[name] = value;
  own.where.accelerator = its.accelerator;
  own.where.hardware = its.hardware;
  own.where.hosts = its.hosts;
  own.where.slices = its.slices;
  own.where.processes = its.processes;
  own.where.mpi = its.mpi;
  own.where.resources = its.resources;
  narrow_to_role(own.where.target, its.name);
  return own;
}

std::vector<JobSpec> role_jobs(const JobSpec& job) {
  if (job.roles.empty()) return {job};
  std::vector<JobSpec> jobs;
  jobs.reserve(job.roles.size());
  for (size_t role = 0; role < job.roles.size(); ++role) jobs.push_back(role_job(job, role));
  return jobs;
}

std::vector<const StackSpec*> stacks_of(const JobSpec& job) {
  std::vector<const StackSpec*> stacks = {&job.work.stack};
  for (const Role& role : job.roles) {
    if (role.stack) stacks.push_back(&*role.stack);
  }
  return stacks;
}

std::vector<JobSpec> jobs_on_stacks(const JobSpec& job) {
  return job.where.pathways ? std::vector{role_job(job, 0)} : role_jobs(job);
}

int first_host(const JobSpec& job, size_t role) {
  int host = 0;
  for (size_t before = 0; before < role; ++before) host += job.roles.at(before).total_hosts();
  return host;
}

size_t role_of_host(const JobSpec& job, int host) {
  size_t role = 0;
  for (; role + 1 < job.roles.size() && host >= job.roles[role].total_hosts(); ++role)
    host -= job.roles[role].total_hosts();
  return role;
}

const Role* find_role(const JobSpec& job, int host) {
  return job.roles.empty() ? nullptr : &job.roles[role_of_host(job, host)];
}

std::string role_name(const JobSpec& job, int host) {
  const Role* role = find_role(job, host);
  return role == nullptr ? "" : role->name;
}

bool has_runner(const JobSpec& job, int host) {
  const Role* role = find_role(job, host);
  return role == nullptr || role->command.empty();
}

std::string host_with_role(const JobSpec& job, int host) {
  return job.roles.empty() ? fmt::format("host {}", host) : fmt::format("host {}, role {}", host, role_name(job, host));
}

size_t leading_role(const JobSpec& job) {
  const auto rank = [&](const Role& role) {
    return std::tuple(role.stack.has_value(), role.accelerator != job.where.accelerator, role.service);
  };
  return static_cast<size_t>(std::ranges::min_element(job.roles, {}, rank) - job.roles.begin());
}

size_t role_named(const JobSpec& job, const std::string& name) {
  std::vector<std::string> names(job.roles.size());
  std::ranges::transform(job.roles, names.begin(), &Role::name);
  const auto found = std::ranges::find(names, name);
  if (found == names.end())
    reject("job {} has no role \"{}\"{}", job.name, name, names.empty() ? "" : suggest(name, names));
  return static_cast<size_t>(found - names.begin());
}

std::string shown_run(const JobSpec& job) {
  return job.work.run + below_role_names(job, &Role::run) + settings_of_servers(job);
}
std::string shown_setup(const JobSpec& job) { return job.work.setup + below_role_names(job, &Role::setup); }

void for_each_text(JobSpec& job, const std::function<void(std::string&)>& visit) {
  const auto visit_all = [&](auto& part) {
    for (std::string* text : {&part.run, &part.setup, &part.workdir}) visit(*text);
    for (auto& [name, value] : part.env) {
      if (value) visit(*value);
    }
  };
  visit_all(job.work);
  visit(job.work.resume_run);
  std::ranges::for_each(job.roles, visit_all);
}

}  // namespace shakedown
