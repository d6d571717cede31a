#include "model/target_spec.h"

#include "model/accelerator.h"
#include "model/stored.h"

namespace shakedown {
namespace {

void ssh_fields(auto& ssh, const auto& field) {
  field("machines", ssh.machines);
  field("addresses", ssh.addresses);
  field("config", ssh.config);
  field("options", ssh.options);
  field("folder", ssh.folder);
  field("host_init", ssh.host_init);
  field("host_setup", ssh.host_setup);
  field("container_runtime", ssh.container_runtime);
  field("container_options", ssh.container_options);
  field("link_timeout", ssh.link_timeout);
}

void slurm_fields(auto& slurm, const auto& field) {
  field("partition", slurm.partition);
  field("account", slurm.account);
  field("qos", slurm.qos);
  field("reservation", slurm.reservation);
  field("constraint", slurm.constraint);
  field("gpus", slurm.gpus);
  field("exclusive", slurm.exclusive);
  field("options", slurm.options);
  field("srun_options", slurm.srun_options);
  field("mounts", slurm.mounts);
}

void kubernetes_fields(auto& cluster, const auto& field) {
  field("kubeconfig", cluster.kubeconfig);
  field("context", cluster.context);
  field("namespace", cluster.name_space);
  field("jobset", cluster.jobset);
  field("queue", cluster.queue);
  field("priority", cluster.priority);
  field("queue_priority", cluster.queue_priority);
  field("image", cluster.image);
  field("service_account", cluster.service_account);
  field("pull_secrets", cluster.pull_secrets);
  field("secrets", cluster.secrets);
  field("secret_variables", cluster.secret_variables);
  field("volumes", cluster.volumes);
  field("node_selector", cluster.node_selector);
  field("networks", cluster.networks);
  field("cache", cluster.cache);
  field("keep", cluster.keep);
  field("pod_patch", cluster.pod_patch);
  field("patch", cluster.patch);
}

void gcp_fields(auto& gcp, const auto& field) {
  field("project", gcp.project);
  field("zone", gcp.zone);
  field("fallback_zones", gcp.fallback_zones);
  field("zone_timeout", gcp.zone_timeout);
  field("provisioning", gcp.provisioning);
  field("reservation", gcp.reservation);
  field("network", gcp.network);
  field("subnetwork", gcp.subnetwork);
  field("network_tags", gcp.network_tags);
  field("internal_ips", gcp.internal_ips);
  field("service_account", gcp.service_account);
  field("labels", gcp.labels);
  field("runtime_version", gcp.runtime_version);
  field("machine_type", gcp.machine_type);
  field("boot_image", gcp.boot_image);
  field("disk_size", gcp.disk_size);
  field("user", gcp.user);
  field("ssh_key", gcp.ssh_key);
}

void accelerator_fields(auto& accelerator, const auto& field) {
  field("name", accelerator.name);
  field("tpu", accelerator.tpu);
  field("chips", accelerator.chips);
  field("hosts", accelerator.hosts);
  field("topology", accelerator.topology);
  field("machine_type", accelerator.machine_type);
  field("runtime_version", accelerator.runtime_version);
  field("resource", accelerator.resource);
  field("gke_label", accelerator.gke_label);
  field("placement_policy", accelerator.placement_policy);
  field("networks", accelerator.networks);
  field("efa", accelerator.efa);
  field("pod", accelerator.pod);
}

void target_fields(auto& target, const auto& field) {
  field("name", target.name);
  field("backend", target.backend);
  field("capacity", target.capacity);
  field("platform", target.platform);
  field("extras", target.extras);
  field("shared", target.shared);
  field("kubernetes", target.kubernetes);
  field("slurm", target.slurm);
  field("ssh", target.ssh);
  field("gcp", target.gcp);
}

}  // namespace

Capabilities TargetSpec::can() const {
  constexpr std::pair<std::string_view, Capabilities> kDeclared[] = {{"local", kLocalCapabilities},
                                                                     {"ssh", kSshCapabilities},
                                                                     {"slurm", kSlurmCapabilities},
                                                                     {"kubernetes", kKubernetesCapabilities},
                                                                     {"gcp", kGcpCapabilities}};
  for (const auto& [known, capabilities] : kDeclared) {
    if (known == backend) return capabilities;
  }
  return {};
}

SHAKEDOWN_STORED(SshSettings, ssh_fields)
SHAKEDOWN_STORED(SlurmSettings, slurm_fields)
SHAKEDOWN_STORED(KubernetesSettings, kubernetes_fields)
SHAKEDOWN_STORED(GcpSettings, gcp_fields)
SHAKEDOWN_STORED(Accelerator, accelerator_fields)
SHAKEDOWN_STORED(TargetSpec, target_fields)

}  // namespace shakedown
