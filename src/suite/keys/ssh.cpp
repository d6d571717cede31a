// The keys of an ssh target.
#include <algorithm>

#include "base/escape.h"
#include "base/files.h"
#include "base/text.h"
#include "suite/keys/backend_keys.h"

namespace shakedown::suite {
namespace {

SshSettings& ssh_of(JobSpec& job) {
  return job.where.target.ssh ? *job.where.target.ssh : job.where.target.ssh.emplace();
}

std::vector<std::string> read_ssh_machines(const Field& field) {
  std::vector<std::string> machines;
  for (const yaml::Node& machine : items_of(field.node, field.what)) {
    const std::string& name = machine.text("each item of " + field.what);
    // ssh hands the name to a shell in ProxyCommand and Match.
    if (name.empty() || name.starts_with('-') || printable(name) != name ||
        name.find_first_of(" \t\n'\"`$\\;&|<>(){},") != std::string::npos) {
      machine.reject(in_quotes(name) + " cannot name a machine; write HOST, USER@HOST or ssh://USER@HOST:PORT");
    }
    if (std::ranges::count(machines, name) > 0)
      machine.reject(in_quotes(name) + " is listed twice; to put several hosts on a machine, raise \"capacity\"");
    machines.push_back(name);
  }
  return machines;
}

std::vector<std::string> read_ssh_options(const Field& field) {
  for (const yaml::Node& option : items_of(field.node, field.what)) {
    const std::string& text = option.text("each item of " + field.what);
    if (text.starts_with('-') || text.find_first_of("= ") == std::string::npos)
      option.reject(in_quotes(text) + " is not an option as ssh_config has them; write it like Port=2222");
  }
  return field.texts();
}

void read_role_machines(const Field& field, JobSpec& job) {
  for (const yaml::Entry& role : field.node.entries(field.what)) {
    check_plain_name(role.key, "role");
    ssh_of(job).role_machines[role.name()] = read_ssh_machines(Field(role));
  }
}

constexpr Key<JobSpec> kSshKeys[] = {
    {"role_machines", read_role_machines},
    {"machines", [](const Field& field, JobSpec& job) { ssh_of(job).machines = read_ssh_machines(field); }},
    {"addresses", [](const Field& field, JobSpec& job) { ssh_of(job).addresses = field.text_map(); }},
    {"ssh_config", [](const Field& field, JobSpec& job) { ssh_of(job).config = read_own_file(field, job); }},
    {"ssh_options", [](const Field& field, JobSpec& job) { ssh_of(job).options = read_ssh_options(field); }},
    {"folder", [](const Field& field, JobSpec& job) { ssh_of(job).folder = field.text(); }},
    {"host_init", [](const Field& field, JobSpec& job) { ssh_of(job).host_init = field.text(); }},
    {"host_setup", [](const Field& field, JobSpec& job) { ssh_of(job).host_setup = field.text(); }},
    {"container_runtime",
     [](const Field& field, JobSpec& job) { ssh_of(job).container_runtime = field.one_of({"podman", "docker"}); }},
    {"container_options", [](const Field& field, JobSpec& job) { ssh_of(job).container_options = field.texts(); }},
    {"link_timeout", [](const Field& field, JobSpec& job) { ssh_of(job).link_timeout = field.duration(); }},
};
constexpr size_t kKeysOfOwnMachines = 3;

void finish_ssh(const yaml::Entry& target, JobSpec& job) {
  finish_link(target, job);
  const SshSettings& ssh = ssh_of(job);
  if (ssh.machines.empty())
    target.key.reject("target " + in_quotes(target.name()) + " has no \"machines\"; list them as ssh knows them");
  const auto require_known = [&](const std::string& machine, const yaml::Node& at) {
    if (std::ranges::count(ssh.machines, machine) == 0)
      at.reject(in_quotes(machine) + " is not one of the target's machines" + suggest(machine, ssh.machines));
  };
  for (const auto& [machine, address] : ssh.addresses) require_known(machine, target.value.at("addresses").at(machine));
  for (const auto& [role, machines] : ssh.role_machines) {
    for (const std::string& machine : machines) require_known(machine, target.value.at("role_machines").at(role));
  }
  job.where.target.capacity = job.where.target.capacity.value_or(std::ssize(ssh.machines));
}

}  // namespace

BackendKeys ssh_keys() { return {"ssh", kSshKeys, finish_ssh}; }

std::span<const Key<JobSpec>> link_keys() { return std::span(kSshKeys).subspan(kKeysOfOwnMachines); }

void finish_link(const yaml::Entry& target, JobSpec& job) {
  ssh_of(job);
  const std::string& shared = job.where.target.shared;
  if (shared.empty() || shared.starts_with('/') || shared.starts_with("gs://") || shared.starts_with("s3://")) return;
  target.value.at("shared").reject(
      "\"shared\" must be an absolute path that all the machines share, or a gs:// or s3:// URL");
}

std::string read_own_file(const Field& field, const JobSpec& job) {
  const std::string& path = field.text();
  return path.starts_with("~/") ? path : (fs::path(job.work.source) / path).lexically_normal().native();
}

}  // namespace shakedown::suite
