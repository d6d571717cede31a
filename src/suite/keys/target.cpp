// The keys of a target. A new back end is a table of its own keys and a row in all_backends; a new key is a row in its
// table, a member in model/target_spec.h and .cpp, and an entry in the schema.
#include <algorithm>

#include "base/text.h"
#include "suite/document/values.h"
#include "suite/keys/backend_keys.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

constexpr int kMostCapacity = 1'000'000;

constexpr Key<JobSpec> kTargetKeys[] = {
    {"backend", [](const Field& field, JobSpec& job) { job.where.target.backend = field.text(); }},
    {"capacity", [](const Field& field, JobSpec& job) { job.where.target.capacity = field.count(1, kMostCapacity); }},
    {"platform", [](const Field& field,
                    JobSpec& job) { job.where.target.platform = field.one_of({"linux/amd64", "linux/arm64"}); }},
    {"extras", [](const Field& field, JobSpec& job) { job.where.target.extras = field.texts(); }},
    {"accelerator", [](const Field& field, JobSpec& job) { job.where.accelerator = field.text(); }},
    {"shared", [](const Field& field, JobSpec& job) { job.where.target.shared = field.text(); }},
    {"env", [](const Field& field, JobSpec& job) { field.add_env(job.work.env); }},
};

std::vector<BackendKeys> all_backends() {
  return {
      {"local", {}}, ssh_keys(), slurm_keys(), kubernetes_keys(), gcp_keys(),
  };
}

BackendKeys backend_of(const yaml::Entry& target) {
  const yaml::Node* backend = target.value.find("backend");
  if (backend == nullptr && target.name() == kLocalTarget) return all_backends()[0];
  std::vector<std::string> names;
  for (const BackendKeys& known : all_backends()) {
    if (backend != nullptr && backend->text("\"backend\"") == known.name) return known;
    names.emplace_back(known.name);
  }
  if (backend == nullptr) {
    for (const yaml::Entry& entry : target.value.entries()) {
      if (nearest(entry.name(), std::vector<std::string>{"backend"})) {
        reject_key(entry.key, "target " + in_quotes(target.name()), {"backend"});
      }
    }
    target.key.reject("target " + in_quotes(target.name()) + " has no \"backend\"; add one of: " + join(names, ", "));
  }
  backend->reject("unknown back end " + in_quotes(backend->text()) + suggest(backend->text(), names));
}

std::vector<Key<JobSpec>> keys_of(const BackendKeys& backend) {
  std::vector<Key<JobSpec>> keys(std::begin(kTargetKeys), std::end(kTargetKeys));
  for (const auto more : {backend.keys, backend.borrowed_keys}) keys.insert(keys.end(), more.begin(), more.end());
  return keys;
}

}  // namespace

void check_target_keys(const yaml::Entry& target) {
  check_plain_name(target.key, "a target");
  const std::string where = "target " + in_quotes(target.name());
  const auto& entries = target.value.entries(where);
  const auto backend = std::ranges::find(entries, "backend", &yaml::Entry::name);
  // The valid keys depend on the back end, which may be known only for a job.
  if (backend != entries.end() && has_references(Field(*backend).text())) return;
  check_keys(keys_of(backend_of(target)), target.value, where);
}

void parse_target(const yaml::Entry& target, JobSpec& job) {
  const BackendKeys backend = backend_of(target);
  job.where.target.name = target.name();
  read_keys(keys_of(backend), target.value, "target " + in_quotes(target.name()), job);
  if (!job.where.target.shared.empty() && job.where.target.can().sees_the_home) {
    target.value.at("shared").reject("jobs on this back end always have a shared folder; remove \"shared\"");
  }
  if (backend.finish != nullptr) backend.finish(target, job);
}

}  // namespace shakedown::suite
