#include "model/target_spec.h"

#include "model/accelerator.h"
#include "model/stored.h"

namespace shakedown {
namespace {

void kubernetes_fields(auto& value, const auto& field) {
  SHAKEDOWN_FIELDS(kubeconfig, context);
  field("namespace", value.name_space);
  SHAKEDOWN_FIELDS(jobset, queue, priority, queue_priority, image, service_account, pull_secrets, secrets,
                   secret_variables, volumes, node_selector, networks, cache, keep, pod_patch, patch, exec, shared_here,
                   owner_timeout);
  SHAKEDOWN_FIELDS(role_patches, ramdisk, multi_tier, super_slicing, sub_slices_of, node_logs);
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

SHAKEDOWN_STORED(SshSettings, machines, addresses, config, options, folder, host_init, host_setup, container_runtime,
                 container_options, link_timeout, role_machines)
SHAKEDOWN_STORED(SlurmNodes, partition, constraint, gpus)
SHAKEDOWN_STORED(SlurmSettings, partition, account, qos, reservation, constraint, gpus, exclusive, options,
                 srun_options, mounts, owner_timeout, role_nodes)
SHAKEDOWN_STORED(NodeLog, name_space, pods, container)
SHAKEDOWN_STORED_BY(KubernetesSettings, kubernetes_fields)
SHAKEDOWN_STORED(GcpSettings, project, zone, fallback_zones, zone_timeout, provisioning, reservation, network,
                 subnetwork, network_tags, internal_ips, service_account, labels, runtime_version, machine_type,
                 boot_image, disk_size, user, ssh_key, owner_timeout)
SHAKEDOWN_STORED(Chip, name, memory, peak_flops, memory_bandwidth, link_bandwidth, network_bandwidth, compile_target)
SHAKEDOWN_STORED(Accelerator, name, tpu, chips, hosts, topology, chip, machine_type, runtime_version, resource,
                 gke_label, placement_policy, networks, efa, pod, pod_init, plugins)
SHAKEDOWN_STORED(TargetSpec, name, backend, capacity, platform, extras, shared, kubernetes, slurm, ssh, gcp)

}  // namespace shakedown
