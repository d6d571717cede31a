// The keys of a Slurm target.
#include <algorithm>
#include <array>

#include "base/text.h"
#include "suite/keys/backend_keys.h"

namespace shakedown::suite {
namespace {

SlurmSettings& slurm_of(JobSpec& job) {
  return job.where.target.slurm ? *job.where.target.slurm : job.where.target.slurm.emplace();
}

std::string read_slurm_gpus(const Field& field) {
  const std::string& text = field.text();
  const auto count = parse_int(text.substr(text.rfind(':') + 1));
  if (!count || *count < 0) field.must_be("the GPUs of each host, such as 8 or h100:8");
  return *count == 0 ? "" : text;
}

std::vector<std::string> read_slurm_options(const Field& field) {
  constexpr std::array kOurs = {
      "--job-name", "--nodes", "--ntasks", "--ntasks-per-node", "--output", "--error",   "--requeue",
      "--array",    "--wrap",  "--wait",   "--comment",         "--export", "--clusters"};
  for (const yaml::Node& option : items_of(field.node, field.what)) {
    const std::string& text = option.text("each item of " + field.what);
    const std::string name = text.substr(0, text.find('='));
    if (!name.starts_with("--") || contains(name, " ")) {
      option.reject(in_quotes(text) + " is not one long option; write each as --name or --name=value");
    }
    if (std::ranges::count(kOurs, name) > 0) option.reject("Shakedown depends on its own " + name + "; remove it");
  }
  return field.texts();
}

constexpr Key<SlurmNodes> kSlurmNodeKeys[] = {
    {"partition", [](const Field& field, SlurmNodes& nodes) { nodes.partition = field.text(); }},
    {"constraint", [](const Field& field, SlurmNodes& nodes) { nodes.constraint = field.node.text(field.what); }},
    {"gpus", [](const Field& field, SlurmNodes& nodes) { nodes.gpus = read_slurm_gpus(field); }},
};

void read_role_nodes(const Field& field, JobSpec& job) {
  for (const yaml::Entry& role : field.node.entries(field.what))
    read_keys(kSlurmNodeKeys, role.value, "the nodes of role " + in_quotes(role.name()),
              slurm_of(job).role_nodes[role.name()]);
}

constexpr Key<JobSpec> kSlurmKeys[] = {
    {"partition", [](const Field& field, JobSpec& job) { slurm_of(job).partition = field.text(); }},
    {"account", [](const Field& field, JobSpec& job) { slurm_of(job).account = field.text(); }},
    {"qos", [](const Field& field, JobSpec& job) { slurm_of(job).qos = field.text(); }},
    {"reservation", [](const Field& field, JobSpec& job) { slurm_of(job).reservation = field.text(); }},
    {"constraint", [](const Field& field, JobSpec& job) { slurm_of(job).constraint = field.text(); }},
    {"gpus", [](const Field& field, JobSpec& job) { slurm_of(job).gpus = read_slurm_gpus(field); }},
    {"role_nodes", read_role_nodes},
    {"exclusive", [](const Field& field, JobSpec& job) { slurm_of(job).exclusive = field.boolean(); }},
    {"options", [](const Field& field, JobSpec& job) { slurm_of(job).options = read_slurm_options(field); }},
    {"srun_options", [](const Field& field, JobSpec& job) { slurm_of(job).srun_options = read_slurm_options(field); }},
    {"mounts", [](const Field& field, JobSpec& job) { slurm_of(job).mounts = field.texts(); }},
    {"owner_timeout", [](const Field& field, JobSpec& job) { slurm_of(job).owner_timeout = field.duration(); }},
};

void finish_slurm(const yaml::Entry&, JobSpec& job) {
  if (!slurm_of(job).gpus.empty() && !job.where.target.extras) job.where.target.extras = {{"cuda12"}};
}

}  // namespace

BackendKeys slurm_keys() { return {"slurm", kSlurmKeys, finish_slurm}; }

}  // namespace shakedown::suite
