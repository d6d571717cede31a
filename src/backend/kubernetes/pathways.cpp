#include "backend/kubernetes/pathways.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "backend/kubernetes/placement.h"
#include "base/error.h"
#include "base/json.h"
#include "model/pathways.h"
#include "stack/image/reference.h"

namespace shakedown::backend::kubernetes {
namespace {

constexpr int kProxyPort = 29000;
constexpr int kManagerPort = 29001;
constexpr int kWorkerPort = 29005;
constexpr int kSidecarPort = 50051;
constexpr const char* kProxyDumps = "/shakedown-hlo";

Json jobset_field(std::string_view kind, std::string_view key) {
  return pod_field(fmt::format("metadata.{}['jobset.sigs.k8s.io/{}']", kind, key));
}

Json head_address() { return jobset_field("labels", "coordinator"); }

std::string manager_flag() { return fmt::format("--resource_manager_address=$(PATHWAYS_HEAD):{}", kManagerPort); }

void add_jobset_names(Json& container) {
  set_variable_from(container, "JOBSET_NAME", jobset_field("annotations", "jobset-name"));
  set_variable_from(container, "REPLICATED_JOB_NAME", jobset_field("annotations", "replicatedjob-name"));
}

std::string instance_type(const Accelerator& tpu) {
  std::string generation = tpu.name.substr(0, tpu.name.find('-'));
  if (generation == "v5litepod") generation = "v5e";
  if (generation == "v5p") generation = "v5";
  return fmt::format("{}{}:{}", generation.starts_with("tpu") ? "" : "tpu", generation, tpu.topology);
}

class PathwaysPods {
 public:
  PathwaysPods(const Launch& launch, const std::vector<RolePods>& roles) : launch_(launch), roles_(roles) {}

  Json head(const RolePods& pods, const Marks& marks) const {
    Json pod = runner_pod(pods, marks);
    Json& spec = pod["spec"];
    spec.update({{"hostNetwork", true}, {"dnsPolicy", "ClusterFirstWithHostNet"}});
    // The target's own selector is for the nodes with TPUs.
    spec["nodeSelector"] = {{kNodePoolLabel, "cpu-np"}};
    spec["initContainers"] = Json::array({proxy(), manager()});
    Json& client = main_container(pod);
    const auto offer = [&](const char* name, const Json& source) {
      if (!launch_.job.work.env.contains(name)) set_variable_from(client, name, source);
    };
    offer("PATHWAYS_HEAD", head_address());
    offer("JAX_PLATFORMS", {{"value", "proxy"}});
    offer("XCLOUD_ENVIRONMENT", {{"value", "GCP"}});
    offer("JAX_BACKEND_TARGET", {{"value", fmt::format("grpc://$(PATHWAYS_HEAD):{}", kProxyPort)}});
    if (!dumps_hlo()) return pod;
    set_variable(client, "SHAKEDOWN_PROXY_HLO", kProxyDumps);
    add_volume(pod, "hlo", kProxyDumps, {{"emptyDir", Json::object()}});
    pod["spec"]["initContainers"][0]["volumeMounts"] = one(main_container(pod)["volumeMounts"].back());
    return pod;
  }

  Json workers(const RolePods& pods, const Marks& marks) const {
    Json pod = pod_around(worker(), pods, marks);
    main_container(pod).erase("securityContext");
    pod["spec"]["restartPolicy"] = "OnFailure";
    add_volume(pod, "shared-tmp", "/tmp", {{"hostPath", {{"path", "/tmp"}, {"type", "DirectoryOrCreate"}}}});
    if (std::ranges::count(roles_, kPathwaysSidecar, &RolePods::role) == 0) return pod;
    Json python = sidecar();
    python["volumeMounts"] = main_container(pod)["volumeMounts"];
    pod["spec"]["initContainers"].push_back(std::move(python));
    return pod;
  }

 private:
  bool dumps_hlo() const { return launch_.job.work.env.contains("SHAKEDOWN_DUMP_HLO"); }

  const Role& role_named(const char* name) const { return *std::ranges::find(launch_.job.roles, name, &Role::name); }

  // A program that comes out of the cache there is not dumped.
  Json server(int port, const std::vector<std::string>& flags, std::initializer_list<int> more_ports) const {
    const std::string& scratch = launch_.job.where.pathways->scratch;
    Json container = {
        {"args", as_words({fmt::format("--server_port={}", port),
                           "--gcs_scratch_location=" + scratch + (dumps_hlo() ? "/" + launch_.resource : "")})}};
    for (const std::string& flag : flags) container["args"].push_back(flag);
    add_ports(container, {port});
    add_ports(container, more_ports);
    return container;
  }

  static void add_ports(Json& container, std::initializer_list<int> ports) {
    for (const int port : ports) container["ports"].push_back({{"containerPort", port}, {"protocol", "TCP"}});
  }

  // What the suite says comes last, and so wins.
  Json as_role(const char* name, const Json& basis) const {
    const Role& role = role_named(name);
    const RolePods& pods = *std::ranges::find(roles_, name, &RolePods::role);
    const auto& images = launch_.servers.empty() ? launch_.job.work.stack.pathways : launch_.servers;
    if (!images.contains(role.command.front()))
      reject(R"(stack "{}" has no "{}" under "pathways"; add its image)", launch_.job.work.stack.name,
             role.command.front());
    Json container = {{"name", pods.container}, {"image", stack::without_tag(images.at(role.command.front()))}};
    container.update(basis);
    for (const Json& word : as_words({role.command.begin() + 1, role.command.end()})) container["args"].push_back(word);
    for (const auto& [variable, value] : role.env) set_variable(container, variable, value.value_or(""));
    if (role.resources.cpu)
      container["resources"]["limits"]["cpu"] = fmt::format("{}m", std::ceil(*role.resources.cpu * 1000));
    if (role.resources.memory) container["resources"]["limits"]["memory"] = std::to_string(*role.resources.memory);
    if (!pods.owns_its_pods()) container["restartPolicy"] = "Always";
    return container;
  }

  Json proxy() const {
    Json container = server(kProxyPort, {manager_flag()}, {});
    if (const int elastic = launch_.job.where.pathways->elastic_slices; elastic > 0)
      container["args"].push_back(fmt::format("--num_elastic_slices={}", elastic));
    set_variable_from(container, "PATHWAYS_HEAD", head_address());
    container = as_role(kPathwaysProxy, container);
    if (!dumps_hlo()) return container;
    const auto& env = role_named(kPathwaysProxy).env;
    const std::string own = env.contains("XLA_FLAGS") ? env.at("XLA_FLAGS").value_or("") + " " : "";
    set_variable(container, "XLA_FLAGS",
                 fmt::format("{}--xla_dump_to={} --xla_dump_hlo_as_text=true --xla_dump_large_constants=true", own,
                             kProxyDumps));
    return container;
  }

  Json manager() const {
    const Role& workers = role_named(kPathwaysWorker);
    Json container = server(kManagerPort,
                            {"--node_type=resource_manager", fmt::format("--instance_count={}", workers.slices),
                             "--instance_type=" + instance_type(*workers.hardware)},
                            {kManagerPort + 1});
    add_jobset_names(container);
    set_variable_from(container, "HOST_ADDRESS", head_address());
    set_variable(container, "TPU_SKIP_MDS_QUERY", "true");
    return as_role(kPathwaysManager, container);
  }

  Json worker() const {
    constexpr int kTpuPort = 8471;
    constexpr int kMegascalePort = 8080;
    Json container = server(kWorkerPort, {manager_flag()}, {kWorkerPort + 1, kTpuPort, kMegascalePort});
    set_variable(container, "TPU_MIN_LOG_LEVEL", "0");
    set_variable(container, "TF_CPP_MIN_LOG_LEVEL", "0");
    set_variable(container, "XCLOUD_ENVIRONMENT", "GCP");
    set_variable(container, "MEGASCALE_GRPC_ENABLE_XOR_TRACER", "false");
    add_jobset_names(container);
    set_variable_from(container, "MEGASCALE_NUM_SLICES", jobset_field("labels", "replicatedjob-replicas"));
    set_variable_from(container, "MEGASCALE_SLICE_ID", jobset_field("labels", "job-index"));
    set_variable_from(container, "MEGASCALE_COORDINATOR_ADDRESS", head_address());
    set_variable_from(container, "PATHWAYS_HEAD", head_address());
    return as_role(kPathwaysWorker, container);
  }

  Json sidecar() const {
    Json container;
    add_ports(container, {kSidecarPort});
    set_variable(container, "GRPC_SERVER_ADDRESS", fmt::format("0.0.0.0:{}", kSidecarPort));
    set_variable(container, "PYTHONUNBUFFERED", "1");
    return as_role(kPathwaysSidecar, container);
  }

  const Launch& launch_;
  const std::vector<RolePods>& roles_;
};

}  // namespace

Json pathways_pod(const Launch& launch, const std::vector<RolePods>& roles, const RolePods& pods, const Marks& marks) {
  const PathwaysPods maker(launch, roles);
  return pods.has_runner ? maker.head(pods, marks) : maker.workers(pods, marks);
}

void arrange_for_pathways(Json& jobset, const Pathways& pathways) {
  Json& jobs = jobset["spec"]["replicatedJobs"];
  const Json head = jobs[0]["name"];
  // On the host's network, a second head would want the same ports.
  jobs[0]["template"]["metadata"]["annotations"][kExclusiveTopology] = "kubernetes.io/hostname";
  Json& slice = jobs[1]["template"]["spec"];
  slice["backoffLimit"] = pathways.restarts * slice["parallelism"].get<int>();
  jobset["spec"].update({{"coordinator", {{"replicatedJob", head}}},
                         {"network", {{"enableDNSHostnames", true}, {"publishNotReadyAddresses", true}}},
                         {"startupPolicy", {{"startupPolicyOrder", "InOrder"}}},
                         {"successPolicy", {{"operator", "All"}, {"targetReplicatedJobs", one(head)}}}});
}

}  // namespace shakedown::backend::kubernetes
