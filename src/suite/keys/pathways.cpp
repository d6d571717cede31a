#include "suite/keys/pathways.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "model/pathways.h"
#include "suite/keys/parse.h"

namespace shakedown::suite {
namespace {

constexpr int kMostOfPathways = 1000;
constexpr int64_t kGigabyte = 1'000'000'000;

struct PathwaysKeys {
  Pathways pathways;
  // The first of `command` is the image's key. The limits are xpk's.
  Role worker{.name = kPathwaysWorker, .command = {"server"}};
  Role proxy{.name = kPathwaysProxy, .command = {"proxy"}, .resources = {16, 100 * kGigabyte}};
  Role manager{.name = kPathwaysManager, .command = {"server"}, .resources = {8, 32 * kGigabyte}};
  Role sidecar{.name = kPathwaysSidecar, .command = {"sidecar"}};
};

void read_server_arguments(const Field& field, Role& role) {
  for (const yaml::Node& item : items_of(field.node, field.what)) {
    const std::string& word = item.text("each item of " + field.what);
    if (word.find(" --") != std::string::npos)
      item.reject("no shell splits this into flags; give a list, with one in each item");
    role.command.push_back(word);
  }
}

constexpr Key<Role> kServerKeys[] = {
    {"args", read_server_arguments},
    {"env", [](const Field& field, Role& role) { field.add_env(role.env); }},
    {"resources", [](const Field& field, Role& role) { read_resources(field, role.resources); }},
};

template <Role PathwaysKeys::* kRole>
void read_server(const Field& field, PathwaysKeys& keys) {
  read_keys(kServerKeys, field.node, field.what, keys.*kRole);
}

void read_scratch(const Field& field, PathwaysKeys& keys) {
  if (!field.text().starts_with("gs://")) field.must_be("a gs:// URL");
  keys.pathways.scratch = field.text();
}

constexpr Key<PathwaysKeys> kPathwaysKeys[] = {
    {"scratch", read_scratch},
    {"elastic_slices",
     [](const Field& field, PathwaysKeys& keys) { keys.pathways.elastic_slices = field.count(0, kMostOfPathways); }},
    {"restarts",
     [](const Field& field, PathwaysKeys& keys) { keys.pathways.restarts = field.count(1, kMostOfPathways); }},
    {"worker", read_server<&PathwaysKeys::worker>},
    {"proxy", read_server<&PathwaysKeys::proxy>},
    {"manager", read_server<&PathwaysKeys::manager>},
    {"sidecar", read_server<&PathwaysKeys::sidecar>},
};

void require_ground_for_pathways(const yaml::Node& launcher, const JobSpec& job) {
  const auto needs = [&](bool met, const std::string& what) {
    if (!met) launcher.reject("the launcher pathways needs " + what);
  };
  needs(job.roles.empty(), R"(a "run" and no "roles", since it has roles of its own)");
  needs(job.where.target.can().runs_pathways,
        fmt::format("a Kubernetes cluster, and the back end of target {} is {}; give the test another target",
                    in_quotes(job.where.target.name), job.where.target.backend));
  needs(job.where.hardware && job.where.hardware->tpu, R"(a TPU as "accelerator", such as v6e-32)");
  needs(!job.work.stack.pathways.empty(),
        fmt::format("its servers' images; give stack {} the key pathways: {{server: IMAGE, proxy: IMAGE}}",
                    in_quotes(job.work.stack.name)));
  needs(job.where.processes == 1, R"(one process, which drives all the chips; remove "processes")");
  needs(job.work.resume_run.empty(), R"(one script; remove "run" from "resume")");
}

PathwaysKeys read_pathways_keys(const yaml::Node& settings, const JobSpec& job) {
  PathwaysKeys keys;
  std::string shared = job.where.target.shared;
  shared.erase(shared.find_last_not_of('/') + 1);
  if (shared.starts_with("gs://")) keys.pathways.scratch = shared + "/pathways";
  const yaml::Node* written = settings.find("pathways");
  if (written != nullptr) read_keys(kPathwaysKeys, *written, R"("pathways")", keys);
  if (keys.pathways.scratch.empty()) {
    settings.at("launcher")
        .reject(
            R"(Pathways' servers need a bucket; add pathways: {scratch: gs://...}, or give the target such a "shared")");
  }
  if (keys.pathways.elastic_slices > job.where.slices)
    written->at("elastic_slices")
        .reject(fmt::format(R"(the job has only {} in "slices"; lower this)", job.where.slices));
  if (written != nullptr && written->find("sidecar") != nullptr && !job.work.stack.pathways.contains("sidecar"))
    written->at("sidecar").reject(R"(the stack has no "sidecar" under "pathways"; add its image, or remove this)");
  return keys;
}

}  // namespace

void add_pathways(const yaml::Node& settings, JobSpec& job) {
  const yaml::Node* launcher = settings.find("launcher");
  if (launcher == nullptr || launcher->text() != "pathways") return;
  require_ground_for_pathways(*launcher, job);
  if (job.work.run.empty()) launcher->reject(R"(the launcher pathways needs a "run", which is the servers' client)");
  PathwaysKeys keys = read_pathways_keys(settings, job);
  keys.worker.accelerator = job.where.accelerator;
  keys.worker.hardware = job.where.hardware;
  keys.worker.hosts = keys.sidecar.hosts = job.where.hosts;
  keys.worker.slices = keys.sidecar.slices = job.where.slices;
  job.roles = {{.name = kPathwaysHead,
                .run = std::exchange(job.work.run, ""),
                .setup = std::exchange(job.work.setup, ""),
                .workdir = std::exchange(job.work.workdir, ""),
                .resources = std::exchange(job.where.resources, {})},
               keys.worker,
               keys.proxy,
               keys.manager};
  if (job.work.stack.pathways.contains("sidecar")) job.roles.push_back(keys.sidecar);
  int64_t hosts = 0;
  for (Role& role : job.roles) {
    role.service = !role.command.empty();
    hosts += int64_t{role.hosts} * role.slices;
  }
  job.where.hosts = static_cast<int>(std::min<int64_t>(hosts, std::numeric_limits<int>::max()));
  job.where.slices = 1;
  job.where.pathways = std::move(keys.pathways);
}

}  // namespace shakedown::suite
